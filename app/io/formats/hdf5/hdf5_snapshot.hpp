// Reads an HDF5 snapshot of either layout, Gadget's or plain datasets, after a child process has tried it.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool is_hdf5(const std::filesystem::path& path, std::string_view start);
Loaded read_hdf5(const std::filesystem::path& path, const ReadOptions& options);

/// Returns false for a halo catalogue. It reads no particles.
bool hdf5_may_hold_particles(const std::filesystem::path& path);

/// The whole work of a process that was started with hdf5_trial_argument.
[[noreturn]] void run_hdf5_trial();

}  // namespace polyglow
