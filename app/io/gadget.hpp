#pragma once

#include <filesystem>
#include <string_view>

#include "compute/model/particles.hpp"

namespace polyglow {

/// In Gadget's usual units: kpc, 1e10 solar masses and km/s.
inline constexpr double gadget_gravitational_constant = 43007.1;

bool looks_like_gadget(std::string_view start);

/// Format 1 in one file: either byte order, 32- or 64-bit reals and ids, masses from the table or the block.
Snapshot read_gadget(const std::filesystem::path& path);

}  // namespace polyglow
