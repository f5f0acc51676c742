#include "app/io/formats/series.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

#include "app/io/formats/snapshot_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/units/physical_units.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Returns the name with each run of digits replaced. `replace` also learns whether the run is a fraction,
/// which follows a number and a point.
template <typename Replace>
std::string with_numbers(const std::string& name, const Replace& replace) {
  constexpr const char* digits = "0123456789";
  std::string result;
  for (std::size_t at = 0; at < name.size();) {
    const std::size_t start = std::min(name.find_first_of(digits, at), name.size());
    const std::size_t end = std::min(name.find_first_not_of(digits, start), name.size());
    const bool fraction = at > 0 && start == at + 1 && name[at] == '.';
    result +=
        name.substr(at, start - at) + (end > start ? replace(name.substr(start, end - start), fraction) : "");
    at = end;
  }
  return result;
}

std::string pattern_of(const fs::path& path) {
  return with_numbers(path.filename().string(), [](const std::string&, bool) { return std::string("#"); });
}

/// Returns whether it is a part other than the first, such as snap_007.3 or snap_007.3.hdf5. Parts 0 and 1
/// must exist, which rules out most names with a time in them, such as t_0.5.hdf5.
bool is_later_part(const fs::path& path) {
  const std::string pattern = pattern_of(path);
  const bool hdf5 = pattern.ends_with(".#.hdf#");
  const fs::path numbered = hdf5 ? path.stem() : path.filename();
  if (!(hdf5 || pattern.ends_with(".#")) || pattern_of(numbered.stem()).find('#') == std::string::npos)
    return false;
  const auto has_part = [&](const char* number) {
    std::error_code absent;
    return fs::exists(path.parent_path() / (numbered.stem().string() + number + (hdf5 ? ".hdf5" : "")),
                      absent);
  };
  return numbered.extension() != ".0" && has_part(".0") && has_part(".1");
}

bool is_sidecar(const fs::path& path) {
  constexpr std::array endings{".png", ".jpg", ".mp4",   ".log",   ".json", ".toml",  ".iord",
                               ".xmf", ".md",  ".units", ".param", ".ewah", ".kdtree"};
  return path.filename().string().starts_with('.') ||
         std::ranges::find(endings, lower_case(path.extension().string())) != endings.end();
}

std::vector<fs::path> largest_set(const fs::path& folder, bool with_folders) {
  std::error_code error;
  std::map<std::string, std::vector<fs::path>> sets;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
    std::error_code unknown;
    if (is_sidecar(entry.path()) || is_later_part(entry.path())) continue;
    if (entry.is_regular_file(unknown)) {
      sets[pattern_of(entry.path())].push_back(entry.path());
    } else if (with_folders && entry.is_directory(unknown) && pattern_of(entry.path()).ends_with('#')) {
      if (const auto inside = largest_set(entry.path(), false); !inside.empty())
        sets[pattern_of(entry.path()) + '/'].push_back(inside.front());
    }
  }
  if (error)
    throw InputError(
        fmt::format("cannot read the folder '{}': {}; check its name", folder.string(), error.message()));
  std::vector<std::vector<fs::path>> ranked;
  ranked.reserve(sets.size());
  for (auto& [pattern, files] : sets) {
    std::ranges::sort(files, precedes_by_name);
    ranked.push_back(std::move(files));
  }
  // Codes write a catalogue or a spectrum with each snapshot, and some a second snapshot of a few particles,
  // under a longer name.
  std::ranges::stable_sort(ranked, std::greater(), [](const std::vector<fs::path>& files) {
    const std::string name = pattern_of(files.front());
    const bool named_so = lower_case(name).find("snap") != std::string::npos;
    return std::tuple(named_so && files.size() > 1, files.size(), named_so,
                      name.find('#') != std::string::npos, -std::ssize(name));
  });
  const auto found = std::ranges::find_if(ranked, [&](const std::vector<fs::path>& files) {
    return !with_folders || ranked.size() == 1 || may_hold_particles(files.front());
  });
  return found == ranked.end() ? std::vector<fs::path>() : *found;
}

}  // namespace

bool precedes_by_name(const fs::path& a, const fs::path& b) {
  const auto key = [](const fs::path& path) {
    return with_numbers(path.string(), [](const std::string& digits, bool fraction) {
      return fraction ? fmt::format("{:0<24}", digits) : fmt::format("{:0>24}", digits);
    });
  };
  return key(a) < key(b);
}

std::vector<std::uint64_t> numbers_in_use(const std::function<fs::path(std::uint64_t)>& numbered) {
  // The number starts where the names for 0 and for a number of twelve digits first differ.
  const std::string first = numbered(0).filename().string();
  const std::string large = numbered(999'999'999'999).filename().string();
  const auto start = static_cast<std::size_t>(std::ranges::mismatch(first, large).in1 - first.begin());
  const std::size_t after = large.size() - start - 12;
  std::vector<std::uint64_t> numbers;
  std::error_code absent;
  for (const auto& entry : fs::directory_iterator(fs::absolute(numbered(0)).parent_path(), absent)) {
    const std::string name = entry.path().filename().string();
    if (name.size() < first.size()) continue;
    std::uint64_t number = 0;
    std::from_chars(name.data() + start, name.data() + name.size() - after, number);
    if (numbered(number).filename() == name && entry.is_regular_file(absent)) numbers.push_back(number);
  }
  std::ranges::sort(numbers);
  return numbers;
}

std::vector<fs::path> snapshots_in(const fs::path& folder) {
  std::vector<fs::path> found = largest_set(folder, true);
  if (found.empty())
    throw InputError(fmt::format("the folder '{}' holds no snapshots; give one that does, or list the files",
                                 folder.string()));
  return found;
}

}  // namespace polyglow
