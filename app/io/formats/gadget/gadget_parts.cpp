#include "app/io/formats/gadget/gadget_parts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "app/io/files/output_file.hpp"
#include "app/io/files/same_input.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

std::string partial_advice() {
  return fmt::format("or {} to open only the parts that you give", switch_on("partial"));
}

bool ends_in_number(const fs::path& name) {
  const std::string ending = name.extension().string();
  return ending.size() > 1 && ending.find_first_not_of("0123456789", 1) == std::string::npos;
}

/// Returns the names of all the parts if `path` is the name of one, and else none.
std::vector<fs::path> siblings(const fs::path& path, std::size_t files) {
  const auto common = common_name(path);
  std::vector<fs::path> names =
      common ? part_names(*common, files, !ends_in_number(path)) : std::vector<fs::path>();
  if (std::ranges::find(names, path) == names.end()) names.clear();
  return names;
}

bool counts_all(const PartHeader& header) {
  return std::ranges::equal(header.counts, header.totals);
}

std::vector<fs::path> files_to_read(const fs::path& path, const PartHeader& header,
                                    const ReadOptions& options) {
  if (options.partial) {
    std::vector files{path};
    for (const fs::path& part : options.more_parts) {
      if (!is_among(part, files)) files.push_back(part);
    }
    return files;
  }
  if (header.files == 1) return {path};
  if (header.files > max_parts)
    throw InputError(
        fmt::format("its header counts {} files, and the limit is {}; correct it", header.files, max_parts));
  if (std::vector<fs::path> names = siblings(path, header.files); !names.empty()) return names;
  // Such a file was joined from the parts, or cut out of them, and kept their header.
  if (counts_all(header) || header.recounted) return {path};
  throw InputError(
      fmt::format("it is one of {} files of a snapshot; put them side by side, with the numbers .0 to .{} in "
                  "their names, {}",
                  header.files, header.files - 1, partial_advice()));
}

template <typename Action>
void in_part(const fs::path& part, const fs::path& named, const Action& action) {
  try {
    action();
  } catch (const InputError& error) {
    if (part == named) throw;
    throw InputError(fmt::format("its part '{}': {}", part.string(), error.what()));
  }
}

/// Returns whether the file is named as a part, and parts 0 and 1 both exist.
bool has_siblings(const fs::path& path) {
  const std::vector<fs::path> names = siblings(path, 2);
  std::error_code absent;
  return !names.empty() && fs::exists(names[0], absent) && fs::exists(names[1], absent);
}

void check_totals(const PartHeader& named, const PartHeader& found, const ReadOptions& options,
                  Loaded& loaded) {
  const std::size_t files = loaded.files.size();
  if (options.partial && files < named.files)
    return loaded.note(
        fmt::format("only {} of its {} files {} read", files, named.files, files == 1 ? "is" : "are"));
  for (std::size_t type = 0; type < named.totals.size(); ++type) {
    // A binary header gives only the low word, since many programs leave other data in the high one.
    const std::size_t total = named.totals[type];
    if (total == 0 || total == found.counts[type] || total == (found.counts[type] & UINT32_MAX)) continue;
    const std::string mismatch =
        fmt::format("its header counts {} particles of type {} in all, but there are {}", named.totals[type],
                    type, found.counts[type]);
    if (!options.partial && (files > 1 || has_siblings(loaded.files.front())))
      throw InputError(
          fmt::format("{}; supply the missing part, correct the header, {}", mismatch, partial_advice()));
    return loaded.note(mismatch + "; it is taken as a part of a larger snapshot");
  }
}

/// Finds the parts and checks their headers. Returns the count of particles that are to be read.
std::size_t survey_parts(const fs::path& path, const ReadOptions& options, Loaded& loaded,
                         const std::function<PartHeader(const fs::path&)>& survey) {
  const PartHeader named = survey(path);
  if (!std::isfinite(named.time)) throw InputError("the header's time is not finite; correct it");
  loaded.snapshot.time = named.time;
  loaded.files = files_to_read(path, named, options);

  PartHeader found{.counts = std::vector<std::size_t>(max_types)};
  for (const fs::path& part : loaded.files) {
    if (std::error_code absent; !fs::exists(part, absent)) {
      throw InputError(
          fmt::format("it is one of {} files of a snapshot, and '{}' is missing; put that beside it, {}",
                      named.files, part.string(), partial_advice()));
    }
    in_part(part, path, [&] {
      const PartHeader header = part == path ? named : survey(part);
      if (header.files != named.files || header.time != named.time)
        throw InputError(
            "its header has another time or count of files; it belongs to another snapshot, so replace it");
      std::transform(header.counts.begin(), header.counts.end(), found.counts.begin(), found.counts.begin(),
                     std::plus<>());
      found.left_out += header.left_out;
    });
  }
  check_totals(named, found, options, loaded);
  return found.count() - found.left_out;
}

}  // namespace

std::size_t PartHeader::count() const {
  return std::accumulate(counts.begin(), counts.end(), std::size_t{0});
}

std::vector<fs::path> part_names(const fs::path& name, std::size_t files, bool hdf5) {
  if (files == 1) return {name};
  const std::string ending = hdf5 ? name.extension().string() : "";
  const std::string base = name.string().substr(0, name.string().size() - ending.size());
  std::vector<fs::path> names;
  names.reserve(files);
  for (std::size_t file = 0; file < files; ++file)
    names.emplace_back(fmt::format("{}.{}{}", base, file, ending));
  return names;
}

std::optional<fs::path> common_name(const fs::path& part) {
  fs::path base = fs::path(part).replace_extension();
  if (ends_in_number(part)) return base;
  if (!ends_in_number(base)) return std::nullopt;
  return base.replace_extension() += part.extension();
}

void read_parts(const fs::path& path, const ReadOptions& options, Loaded& loaded,
                const std::function<PartHeader(const fs::path&)>& survey,
                const std::function<void(const fs::path&, BlockCursor&)>& read) {
  Communicator& ranks = *options.ranks;
  const std::size_t count = read_together(ranks, [&] { return survey_parts(path, options, loaded, survey); });
  require_same_input(ranks, loaded.files, std::to_string(count));
  BlockCursor cursor(reserve_slice(loaded.snapshot, count, options));
  read_together(ranks, [&] {
    for (const fs::path& part : loaded.files) in_part(part, path, [&] { read(part, cursor); });
  });
  agree_on_fields(loaded.snapshot);
}

}  // namespace polyglow
