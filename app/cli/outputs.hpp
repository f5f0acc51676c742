// The files that a command line names for writing.
#pragma once

#include <span>

#include "app/io/snapshot_output.hpp"
#include "app/setup/options.hpp"

namespace polyglow {

/// The name of the series, with the step before its extension.
SnapshotOutput series_output(const Options& options, std::uint64_t step);

/// Throws InputError if one cannot be written, is named twice, or cannot hold what is asked for.
void check_outputs(const Options& options);
/// Throws InputError if one would replace any of these.
void check_inputs_are_safe(const Options& options, std::span<const std::filesystem::path> inputs);

/// To standard error, if there are any.
void print_losses(const std::string& path, const std::vector<std::string>& losses);

}  // namespace polyglow
