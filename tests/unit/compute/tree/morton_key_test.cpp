#include "compute/tree/morton_key.hpp"

#include <gtest/gtest.h>

#include <array>
#include <vector>

namespace polyglow {
namespace {

TEST(MortonKey, OrdersBySignThenByTheCoarsestPlaneThenByIndex) {
  const auto key = [](float x, float y, float z, std::uint32_t index = 0) {
    return key_of(std::array{x, y, z}.data(), index);
  };
  const std::vector<MortonKey> ascending{
      key(0, 0, 0),    key(-0.0F, 0, 0, 1), key(0, 1e-30F, 0), key(1, 1, 1.25F), key(1.25F, 1, 1),
      key(1, 1, 1.5F), key(0, 0, 1e9F),     key(9, 9, -1),     key(0, -1, 0),    key(-1e-9F, 0, 0)};
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j)
      EXPECT_EQ(precedes(ascending[i], ascending[j]), i < j) << i << ' ' << j;
  }
}

TEST(MortonKey, OrdersByTheResiduesWithinOneFloat) {
  const auto key = [](float x, float residue, std::uint32_t index) {
    return key_of(std::array{x, 0.0F, 0.0F}.data(), index, std::array{residue, 0.0F, 0.0F}.data());
  };
  // Near a million, neighbouring floats are 1/16 apart.
  const std::vector<MortonKey> ascending{
      key(999999.9375F, 0.03F, 9), key(1e6F, -0.03F, 8), key(1e6F, -1e-7F, 7), key(1e6F, 0, 6),
      key(1e6F, 1e-7F, 5),         key(-1e6F, 0.01F, 4), key(-1e6F, -0.01F, 3)};
  for (std::size_t i = 0; i < ascending.size(); ++i) {
    for (std::size_t j = 0; j < ascending.size(); ++j)
      EXPECT_EQ(precedes(ascending[i], ascending[j]), i < j) << i << ' ' << j;
  }
}

}  // namespace
}  // namespace polyglow
