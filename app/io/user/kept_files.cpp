#include "app/io/user/kept_files.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

fs::path kept_folder() {
  std::error_code absent;
  return (state_folder().empty() ? fs::temp_directory_path(absent) : state_folder()) / "polyglow/kept";
}

}  // namespace

fs::path KeptFile::path() const {
  return kept_folder() /
         fmt::format("{}_{}s_step{}_{}{}", stamp, seconds, step, input, scene ? ".toml" : ".hdf5");
}

std::optional<KeptFile> KeptFile::named(const fs::path& name) {
  KeptFile file{.stamp = {}, .input = {}, .scene = name.extension() == ".toml"};
  std::istringstream parts(name.stem().string());
  parts.imbue(std::locale::classic());
  std::getline(parts, file.stamp, '_') >> file.seconds;
  parts.ignore(std::ssize(std::string_view("s_step"))) >> file.step;
  std::getline(parts.ignore(), file.input);
  const bool whole = file.stamp.size() == std::string_view("YYYYMMDD-HHMMSS").size();
  return whole && file.path().filename() == name.filename() ? std::optional(file) : std::nullopt;
}

std::vector<KeptFile> kept_files() {
  std::vector<KeptFile> files;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(kept_folder(), absent)) {
    if (auto file = KeptFile::named(entry.path())) files.push_back(std::move(*file));
  }
  std::ranges::sort(files, std::greater(),
                    [](const KeptFile& file) { return std::pair(file.stamp, file.step); });
  return files;
}

void prune_kept_files() {
  constexpr std::size_t most_of_a_kind = 6;
  constexpr std::uintmax_t most_bytes = std::uintmax_t{4} << 30U;
  std::error_code ignored;
  std::vector<KeptFile> checkpoints;
  std::size_t scenes = 0;
  for (const KeptFile& file : kept_files()) {
    if (!file.scene) checkpoints.push_back(file);
    if (file.scene && ++scenes > most_of_a_kind) fs::remove(file.path(), ignored);
  }
  // The newest and the longest are chosen in turn.
  std::uintmax_t bytes = 0;
  for (std::size_t rank = 0; !checkpoints.empty(); ++rank) {
    const auto next =
        rank % 2 == 0 ? checkpoints.begin() : std::ranges::max_element(checkpoints, {}, &KeptFile::seconds);
    const std::uintmax_t size = fs::file_size(next->path(), ignored);
    if (rank < 2 || (rank < most_of_a_kind && bytes + size <= most_bytes)) {
      bytes += size;
    } else {
      fs::remove(next->path(), ignored);
    }
    checkpoints.erase(next);
  }
}

}  // namespace polyglow
