#include "compute/domain/morton_key.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

namespace polyglow {
namespace {

constexpr std::uint32_t sign = 0x80000000U;

/// How coarse a plane lies between two coordinates, or 0 if there is none.
std::uint32_t plane_scale(std::uint32_t a, std::uint32_t b) {
  const std::uint32_t differing = a ^ b;
  if (differing == 0) return 0;
  if ((differing & sign) != 0) return 300;
  const std::uint32_t exponent = std::max(std::max(a & ~sign, b & ~sign) >> 23U, 1U);
  return exponent + std::min(31U - static_cast<std::uint32_t>(std::countl_zero(differing)), 23U);
}

}  // namespace

MortonKey key_of(const void* position, std::uint32_t last) {
  MortonKey key{0, 0, 0, last};
  std::memcpy(key.data(), position, 3 * sizeof(float));
  std::replace(key.begin(), key.begin() + 3, sign, 0U);
  return key;
}

bool precedes(const MortonKey& a, const MortonKey& b) {
  std::size_t deciding = 3;
  std::uint32_t coarsest = 0;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint32_t scale = plane_scale(a[axis], b[axis]);
    deciding = scale > coarsest ? axis : deciding;
    coarsest = std::max(coarsest, scale);
  }
  return a[deciding] < b[deciding];
}

}  // namespace polyglow
