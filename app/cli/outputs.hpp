// The files that a command line names for writing.
#pragma once

#include <list>
#include <span>

#include "app/io/files/output_lock.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/setup/input.hpp"

namespace polyglow {

/// The name of the series, with the step before its extension.
SnapshotOutput series_output(const Options& options, std::uint64_t step);
/// The steps that it has files for already, in rising order.
std::vector<std::uint64_t> steps_in_series(const Options& options);

/// Keeps other runs from the series, the diagnostics and the checkpoint. Throws InputError if one has them
/// now.
std::list<OutputLock> lock_outputs(const Options& options);

/// Throws InputError if one cannot be written, is named twice, or cannot hold what is asked for.
void check_outputs(const Options& options);
/// Throws InputError if one would replace any of these.
void check_inputs_are_safe(const Options& options, std::span<const std::filesystem::path> inputs);
/// Likewise. But a run may go on writing the checkpoint that it read, and the series that its input is from.
void check_inputs_are_safe(const Options& options, const OpenedInput& input);

/// Says that the file has that, unless the phrase is empty.
void print_file_note(const std::string& path, const std::string& phrase);
/// To standard error, if there are any.
void print_losses(const std::string& path, const std::vector<std::string>& losses);

}  // namespace polyglow
