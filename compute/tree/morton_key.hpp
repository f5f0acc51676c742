#pragma once

#include <array>
#include <cstdint>

namespace polyglow {

/// A place on the curve of kernels/tree/morton.h: the bits of three coordinates, an input index for ties, and
/// the next bits of the coordinates. Devices have those only in an extended state.
using MortonKey = std::array<std::uint32_t, 8>;

/// `position` starts with three floats, and so does its `residue` if it has one.
MortonKey key_of(const void* position, std::uint32_t last, const void* residue = nullptr);

bool precedes(const MortonKey& a, const MortonKey& b);

}  // namespace polyglow
