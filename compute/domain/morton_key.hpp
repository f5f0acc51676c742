#pragma once

#include <array>
#include <cstdint>

namespace polyglow {

/// A place on the curve of kernels/morton.h: the bits of three coordinates, and an input index for ties.
using MortonKey = std::array<std::uint32_t, 4>;

/// `position` starts with three floats.
MortonKey key_of(const void* position, std::uint32_t last);

bool precedes(const MortonKey& a, const MortonKey& b);

}  // namespace polyglow
