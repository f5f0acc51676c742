// The files that a command line names for writing.
#pragma once

#include <list>
#include <span>

#include "app/io/files/output_lock.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/setup/input.hpp"

namespace polyglow {

/// Returns the series' output for one step, whose name has the step before its extension.
SnapshotOutput series_output(const Options& options, std::uint64_t step);
/// Returns the steps for which the series already has files, in ascending order.
std::vector<std::uint64_t> steps_in_series(const Options& options);

/// Locks the series, the diagnostics and the checkpoint against other runs. It throws InputError if another
/// run holds any of them.
std::list<OutputLock> lock_outputs(const Options& options);

/// Throws InputError if an output cannot be written, is named twice, or cannot hold what is asked for.
void check_outputs(const Options& options);
/// Throws InputError if an output would replace any of these files.
void check_inputs_are_safe(const Options& options, std::span<const std::filesystem::path> inputs);
/// Throws InputError if an output would replace a file of the input. But a run may go on writing the
/// checkpoint that it read, and the series that its input is from.
void check_inputs_are_safe(const Options& options, const OpenedInput& input);

}  // namespace polyglow
