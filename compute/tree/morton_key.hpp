#pragma once

#include <array>
#include <cstdint>

namespace polyglow {

/// A place on the Morton curve, with the same bits as a key of kernels/tree/morton.h: three coordinates, a
/// word that breaks ties, and the next 32 bits of each coordinate. Devices store the last four words only in
/// extended precision.
using MortonKey = std::array<std::uint32_t, 8>;

/// The key of a particle, with `last` as the word that breaks ties. `position` points to three floats, and so
/// does `residue` unless it is null.
MortonKey key_of(const void* position, std::uint32_t last, const void* residue = nullptr);

/// Whether `a` comes before `b` on the curve.
bool precedes(const MortonKey& a, const MortonKey& b);

}  // namespace polyglow
