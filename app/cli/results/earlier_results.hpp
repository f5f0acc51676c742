#pragma once

#include "app/io/reports/diagnostics_file.hpp"
#include "app/setup/choices.hpp"

namespace polyglow {

/// What a run finds under the names of its series, its log and its checkpoint. The run extends what led up to
/// its first state. With --resume, it also rewrites the results that it had already produced after that
/// state.
class EarlierResults {
 public:
  EarlierResults() = default;
  /// Collective, but only the root finds any. Changes no file. Throws InputError for any other results,
  /// unless the options say to overwrite them.
  EarlierResults(const Options& options, const Setup& setup, Communicator& ranks = one_rank());

  /// Removes the snapshots that are overwritten, and marks the outputs as this run's.
  void claim() const;

  /// Whether `step` is the run's first, and the series already has a snapshot of it.
  [[nodiscard]] bool keeps_snapshot(std::uint64_t step) const { return first_snapshot_ == step; }
  /// Hands over the rows of the earlier log that are kept.
  std::vector<DiagnosticsRow> take_rows() { return std::move(rows_); }

 private:
  void inspect_series(const Options& options, const Snapshot& input, std::optional<std::uint64_t> common);
  void inspect_log(const Options& options, const Snapshot& input, double kinetic, const std::string& heading);

  Lineage lineage_;
  std::vector<std::filesystem::path> overwritten_;
  std::vector<std::filesystem::path> marked_;
  std::optional<std::uint64_t> first_snapshot_;
  std::vector<DiagnosticsRow> rows_;
};

}  // namespace polyglow
