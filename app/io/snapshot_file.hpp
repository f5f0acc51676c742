#pragma once

#include <filesystem>

#include "compute/model/particles.hpp"

namespace polyglow {

/// Reads a snapshot, whose format is told from its content. Every particle is finite and none has a negative
/// mass. Throws InputError with the file, the place and the mend.
Snapshot read_snapshot(const std::filesystem::path& path);

}  // namespace polyglow
