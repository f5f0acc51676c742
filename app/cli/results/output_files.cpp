#include "app/cli/results/output_files.hpp"

#include <fmt/ranges.h>

#include <set>

#include "app/io/files/output_file.hpp"
#include "app/io/formats/gadget/gadget_parts.hpp"
#include "app/io/formats/series.hpp"
#include "app/io/reports/density_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// Returns every file that the options name for writing, except those of the series.
std::vector<fs::path> named_files(const Options& options) {
  std::vector<fs::path> files;
  if (!options.output.empty()) files = SnapshotOutput(options.output, options.writing).files();
  for (const std::string& path : {options.frame, options.status_file, options.checkpoint, options.diagnostics,
                                  options.trace, options.density}) {
    if (!path.empty()) files.emplace_back(path);
  }
  return files;
}

fs::path resolved(const fs::path& path) {
  std::error_code unknown;
  const fs::path known = fs::weakly_canonical(fs::absolute(path), unknown);
  return unknown ? path : known;
}

/// Whether the series could have this file at some step.
bool in_series(const Options& options, const fs::path& path) {
  const std::string name = path.filename().string();
  const std::size_t digits = fs::path(options.series).stem().string().size() + 1;
  if (options.series.empty() || name.size() <= digits) return false;
  const std::vector<fs::path> files =
      series_output(options, std::strtoull(&name[digits], nullptr, 10)).files();
  return std::any_of(files.begin(), files.end(),
                     [&](const fs::path& file) { return resolved(file) == resolved(path); });
}

/// The parts that --partial leaves unread belong to the input too, and a file with their common name would be
/// opened in their place.
void check_not_other_part(const fs::path& output, const fs::path& part) {
  const auto name = common_name(resolved(part));
  if (name && (common_name(resolved(output)) == name || resolved(output) == name))
    throw InputError(
        fmt::format("'{}' belongs to the input's snapshot; give the output another name", output.string()));
}

void check_forces_fit(const Options& options) {
  std::vector<SnapshotOutput> outputs;
  if (!options.output.empty()) outputs.emplace_back(options.output, options.writing);
  if (!options.series.empty()) outputs.push_back(series_output(options, 0));
  if (outputs.empty() && (options.potentials || options.accelerations || !options.writing.format.empty()))
    throw InputError("--with and --format are for snapshots; add --output or --series");
  for (const SnapshotOutput& output : outputs) {
    if ((options.potentials && !output.holds_potentials()) ||
        (options.accelerations && !output.holds_accelerations()))
      throw InputError(fmt::format(
          "{} has no place for all that --with asks for; write hdf5, gadget2, csv or npy", output.format()));
  }
}

}  // namespace

SnapshotOutput series_output(const Options& options, std::uint64_t step) {
  fs::path path = options.series;
  if (!path.has_filename())
    throw InputError(fmt::format("--series needs a name to number, such as '{}snap.hdf5'", options.series));
  return {
      path.replace_filename(fmt::format("{}_{:06}{}", path.stem().string(), step, path.extension().string())),
      options.writing};
}

std::vector<std::uint64_t> steps_in_series(const Options& options) {
  return numbers_in_use([&](std::uint64_t step) { return series_output(options, step).files().front(); });
}

std::list<OutputLock> lock_outputs(const Options& options) {
  // This comes first, or an output that is named twice would seem to be locked by another run.
  check_outputs(options);
  std::list<OutputLock> locks;
  for (const std::string& path : {options.checkpoint, options.diagnostics}) {
    if (!path.empty() && !is_stream(path)) locks.emplace_back(path);
  }
  if (!options.series.empty()) locks.emplace_back(series_output(options, 0).files().front());
  return locks;
}

void check_outputs(const Options& options) {
  if (const fs::path ending = fs::path(options.frame).extension();
      !ending.empty() && lower_case(ending.string()) != ".png")
    throw InputError(fmt::format("--frame cannot write '{}' files; end the name in .png", ending.string()));
  if (is_stream(options.checkpoint))
    throw InputError("a checkpoint cannot go to a device or a pipe; give the name of a file");
  if (!options.density.empty()) check_density_name(options.density);
  check_forces_fit(options);
  std::set<fs::path> seen;
  for (const fs::path& output : named_files(options)) {
    check_output(output);
    if (!seen.insert(resolved(output)).second || in_series(options, output))
      throw InputError(fmt::format("'{}' is named for two outputs; give each its own file", output.string()));
  }
  if (!options.series.empty()) check_output(series_output(options, 0).files().front());
}

void check_inputs_are_safe(const Options& options, std::span<const fs::path> inputs) {
  for (const fs::path& output : named_files(options)) {
    check_not_input(output, inputs);
    if (options.reading.partial && !inputs.empty()) check_not_other_part(output, inputs.front());
  }
  for (const fs::path& input : inputs) {
    if (in_series(options, input) || in_series(options, resolved(input)))
      throw InputError(
          fmt::format("the series could replace the input '{}'; give --series another name", input.string()));
  }
}

void check_inputs_are_safe(const Options& options, const OpenedInput& input) {
  const Snapshot& snapshot = input.snapshot();
  std::span<const fs::path> files = input.files();
  if (snapshot.restart) {
    Options others = options;
    std::error_code absent;
    if (is_checkpoint(snapshot) && fs::equivalent(files.front(), options.checkpoint, absent))
      others.checkpoint.clear();
    if (!options.series.empty() && !snapshot.lineage.empty() &&
        fs::equivalent(files.front(), series_output(options, step_of(snapshot)).files().front(), absent))
      others.series.clear();
    check_inputs_are_safe(others, files.first(1));
    files = files.subspan(1);
  }
  check_inputs_are_safe(options, files);
}

}  // namespace polyglow
