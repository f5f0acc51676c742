// Reading a snapshot of any format.
#pragma once

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// The file itself; or, for the common name of a snapshot's parts, the first; or nothing.
std::optional<std::filesystem::path> find_snapshot(const std::filesystem::path& path);

/// The format is told from the content. Every particle is finite and none has a negative mass. Throws
/// InputError with the file, the place and the mend.
Loaded read_snapshot(const std::filesystem::path& path, const ReadOptions& options = {});

/// False for what is plainly something else, such as a halo catalogue. It reads no particles.
bool may_hold_particles(const std::filesystem::path& path);

/// What is wrong with the first particle that is not finite, or has a negative mass or softening.
std::optional<std::string> first_fault(const Snapshot& snapshot);

}  // namespace polyglow
