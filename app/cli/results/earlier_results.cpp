#include "app/cli/results/earlier_results.hpp"

#include <fmt/format.h>

#include "app/cli/results/output_files.hpp"
#include "app/io/checkpoint/run_marker.hpp"
#include "app/io/checkpoint/run_record.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/formats/tipsy/tipsy_units.hpp"
#include "app/io/formats/units/units_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

/// The last step that some results have in common with the run, if they have any.
using CommonStep = std::optional<std::uint64_t>;

/// Whether an earlier result at that step is kept. If it is not, and may not be overwritten, this throws.
bool result_stays(const std::string& what, std::uint64_t step, CommonStep common, const Options& options,
                  const Snapshot& input) {
  if (step <= common && (step <= step_of(input) || (options.resume && common == every_step))) return true;
  if (options.overwrite) return false;
  if (step > common) {
    throw InputError(
        fmt::format("{} belongs to another run{}; choose another name, or add --overwrite to replace it",
                    what, common ? fmt::format(", which parted from this one at step {}", *common) : ""));
  }
  throw InputError(fmt::format(
      "{} has reached step {} of this run, which would start at step {}; add {}, or --overwrite to go back",
      what, step, step_of(input),
      options.checkpoint.empty() ? "--checkpoint and --resume to go on" : "--resume to go on"));
}

/// Returns the common step for results that do not say which run wrote them. A run that began from a
/// checkpoint with no lineage cannot know what came before that, and assumes that those results are its own.
CommonStep before_lineage(const Snapshot& input) {
  const std::uint64_t first = input.lineage.front().first_step;
  return first > 0 ? CommonStep(first) : std::nullopt;
}

/// Compares with a tolerance, because formats and devices round differently.
bool is_same_energy(double own, double other) {
  return own == 0 || std::abs(other - own) <= 1e-4 * own;
}

bool has_marker(const Options& options) {
  return series_output(options, 0).format() != "hdf5";
}

/// Collective, and the answer is the root's. For a series that was copied without its marker, the snapshot of
/// the first step decides. `kinetic` is the input's energy.
CommonStep series_in_common(const Options& options, const Snapshot& input, double kinetic,
                            Communicator& ranks) {
  const bool has_files = ranks.is_root() && has_marker(options) && !steps_in_series(options).empty();
  const Lineage marked = has_files ? read_run_marker(options.series) : Lineage();
  const fs::path first = series_output(options, step_of(input)).files().front();
  if (std::error_code absent;
      !ranks.any(has_files && marked.empty() && step_of(input) > 0 && fs::exists(first, absent)))
    return marked.empty() ? before_lineage(input) : last_common_step(marked, input.lineage);
  try {
    if (is_same_energy(kinetic, bulk_of(read_snapshot(first, {.ranks = &ranks}).snapshot).kinetic))
      return every_step;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

/// A row for the first step must be that of the first state. With no marker, the rows alone decide.
CommonStep log_in_common(const fs::path& log, const std::vector<DiagnosticsRow>& rows, const Snapshot& input,
                         double kinetic) {
  const Lineage marked = read_run_marker(log);
  const auto first = std::ranges::find(rows, step_of(input), &DiagnosticsRow::step);
  const bool differs =
      first != rows.end() && (first->time != input.time || !is_same_energy(kinetic, first->kinetic));
  if (!marked.empty()) {
    const CommonStep common = last_common_step(marked, input.lineage);
    return differs && common > step_of(input) ? std::nullopt : common;
  }
  if (differs || step_of(input) == 0) return std::nullopt;
  const std::optional<Totals>& initial = input.restart->run_state.initial_totals;
  const bool starts_alike = initial && std::ranges::any_of(rows, [&](const DiagnosticsRow& row) {
                              return row.kinetic == initial->kinetic && row.potential == initial->potential;
                            });
  return first != rows.end() || starts_alike ? every_step : before_lineage(input);
}

void inspect_checkpoint(const Options& options, const Snapshot& input, std::span<const fs::path> inputs) {
  std::error_code absent;
  if (fs::file_size(options.checkpoint, absent) == 0 || absent) return;
  if (is_among(options.checkpoint, inputs)) return;
  const std::optional<RunPoint> point = read_run_point(options.checkpoint);
  if (point && point->checkpoint) {
    result_stays(fmt::format("the checkpoint '{}'", options.checkpoint), point->step,
                 last_common_step(point->lineage, input.lineage), options, input);
  } else if (!options.overwrite) {
    throw InputError(
        fmt::format("'{}' exists, and is not a whole checkpoint; choose another name, or add --overwrite to "
                    "replace it",
                    options.checkpoint));
  }
}

}  // namespace

EarlierResults::EarlierResults(const Options& options, const Setup& setup, Communicator& ranks)
    : lineage_(setup.input.lineage) {
  const Snapshot& input = setup.input;
  const bool has_series = !options.series.empty();
  const double kinetic = has_series || !options.diagnostics.empty() ? bulk_of(input).kinetic : 0;
  const CommonStep of_series = has_series ? series_in_common(options, input, kinetic, ranks) : std::nullopt;
  const NamedValues analysed = options.analyse ? diagnostics_columns(outline_analysis(input)) : NamedValues();
  if (!ranks.is_root()) return;
  if (!options.checkpoint.empty()) inspect_checkpoint(options, input, setup.files);
  if (has_series) inspect_series(options, input, of_series);
  if (!options.diagnostics.empty() && !is_stream(options.diagnostics))
    inspect_log(options, input, kinetic, diagnostics_heading(analysed));
}

/// `common` holds for the snapshots that do not say which run wrote them.
void EarlierResults::inspect_series(const Options& options, const Snapshot& input, CommonStep common) {
  const bool marked = has_marker(options);
  if (marked) marked_.emplace_back(options.series);
  std::vector<std::uint64_t> steps = steps_in_series(options);
  // The steps are checked from the last, so that a refusal says how far the series has got.
  std::ranges::reverse(steps);
  for (const std::uint64_t step : steps) {
    const std::vector<fs::path> files = series_output(options, step).files();
    const std::optional<RunPoint> point = marked ? std::nullopt : read_run_point(files.front());
    if (!result_stays(fmt::format("the series of '{}'", files.front().string()), step,
                      point ? last_common_step(point->lineage, lineage_) : common, options, input)) {
      // Every Tipsy file of the folder may depend on a parameter file.
      std::ranges::copy_if(files, std::back_inserter(overwritten_), [&](const fs::path& file) {
        return file != tipsy_parameters_path(files.front());
      });
      continue;
    }
    if (step == step_of(input)) first_snapshot_ = step;
    if (std::error_code absent; marked && !fs::exists(units_file_path(files.front()), absent) &&
                                files.size() > 1 && !series_output(options, step).conversion(input).empty()) {
      throw InputError(fmt::format(
          "'{}' has its values as stored, and the rest of the series would be converted; add --as-stored",
          files.front().string()));
    }
  }
}

void EarlierResults::inspect_log(const Options& options, const Snapshot& input, double kinetic,
                                 const std::string& heading) {
  marked_.emplace_back(options.diagnostics);
  auto rows = read_diagnostics(options.diagnostics, heading);
  if (!rows && !options.overwrite) {
    throw InputError(
        fmt::format("'{}' exists, and is not a log of diagnostics with these columns; choose another name, "
                    "or add --overwrite to replace it",
                    options.diagnostics));
  }
  if (!rows || rows->empty()) return;
  rows_ = std::move(*rows);
  const CommonStep common = log_in_common(options.diagnostics, rows_, input, kinetic);
  const std::string what = fmt::format("the log '{}'", options.diagnostics);
  while (!rows_.empty() && !result_stays(what, rows_.back().step, common, options, input)) rows_.pop_back();
}

void EarlierResults::claim() const {
  for (const fs::path& file : overwritten_) fs::remove(file);
  for (const fs::path& output : marked_) write_run_marker(output, lineage_);
}

}  // namespace polyglow
