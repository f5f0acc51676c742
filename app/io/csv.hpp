#pragma once

#include <filesystem>
#include <span>
#include <string_view>

#include "compute/model/particles.hpp"

namespace polyglow {

bool looks_like_csv(std::string_view start);

/// A table whose header names mass, x, y, z, vx, vy and vz, and perhaps id, type and group.
Snapshot read_csv(const std::filesystem::path& path);

/// Numbers are the shortest that read back to the same double.
void write_csv(const std::filesystem::path& path, const Particles& particles);
void write_forces_csv(const std::filesystem::path& path, const Particles& particles,
                      std::span<const Force> forces);

}  // namespace polyglow
