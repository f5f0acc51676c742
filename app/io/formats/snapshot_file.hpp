// Reading a snapshot of any format.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// Returns the file itself if it exists, or the first part if `path` is the common name of a snapshot's
/// parts, or else nothing.
std::optional<std::filesystem::path> find_snapshot(const std::filesystem::path& path);

/// Reads a snapshot, whose format is detected from its content. In the result, every value is finite and no
/// mass is negative. It is collective among `options.ranks`, which each get their slice, and otherwise the
/// same result or error. Throws InputError with the file, the place in it and the remedy.
Loaded read_snapshot(const std::filesystem::path& path, const ReadOptions& options = {});

/// Returns false for a file that is clearly something else, such as a halo catalogue. It reads no particles.
bool may_hold_particles(const std::filesystem::path& path);

/// Collective. Describes the first particle that has a value that is not finite, or a negative mass or
/// softening.
std::optional<std::string> first_fault(const Snapshot& snapshot);

}  // namespace polyglow
