#include "compute/tree/morton_key.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

namespace polyglow {
namespace {

constexpr std::uint32_t sign = 0x80000000U;

/// The bits of one coordinate, followed by the 32 that extend it.
std::uint64_t coordinate(const MortonKey& key, std::size_t axis) {
  return std::uint64_t{key[axis]} << 32U | key[4 + axis];
}

/// How coarse a plane lies between two coordinates, or 0 if there is none.
int plane_scale(std::uint64_t a, std::uint64_t b) {
  if (a == b) return 0;
  const int bit = 63 - std::countl_zero(a ^ b);
  if (bit == 63) return 400;
  const auto exponent = static_cast<int>(std::max(a << 1U, b << 1U) >> 56U);
  return std::max(exponent, 1) + std::min(bit, 55);
}

}  // namespace

MortonKey key_of(const void* position, std::uint32_t last, const void* residue) {
  MortonKey key{0, 0, 0, last};
  std::memcpy(key.data(), position, 3 * sizeof(float));
  std::replace(key.begin(), key.begin() + 3, sign, 0U);
  std::array<float, 3> rest{};
  if (residue != nullptr) std::memcpy(rest.data(), residue, sizeof rest);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const auto exponent = static_cast<int>(key[axis] >> 23U & 0xffU);
    if (exponent <= 56) continue;
    const float outward = (key[axis] & sign) != 0 ? -rest.at(axis) : rest.at(axis);
    const auto fine =
        static_cast<std::int32_t>(std::clamp(std::ldexp(outward, 181 - exponent), -0x1p30F, 0x1p30F));
    key[axis] -= fine < 0 ? 1 : 0;
    key[4 + axis] = static_cast<std::uint32_t>(fine) << 1U;
  }
  return key;
}

bool precedes(const MortonKey& a, const MortonKey& b) {
  std::size_t deciding = 0;
  int coarsest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const int scale = plane_scale(coordinate(a, axis), coordinate(b, axis));
    deciding = scale > coarsest ? axis : deciding;
    coarsest = std::max(coarsest, scale);
  }
  return coarsest > 0 ? coordinate(a, deciding) < coordinate(b, deciding) : a[3] < b[3];
}

}  // namespace polyglow
