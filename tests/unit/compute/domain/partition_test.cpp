#include "compute/domain/partition.hpp"

#include <gtest/gtest.h>

namespace polyglow {
namespace {

TEST(Partition, CoversEveryRowOnce) {
  using Shares = std::vector<double>;
  EXPECT_EQ(split(10, Shares{1, 1, 1}), (Partition{{0, 3}, {3, 4}, {7, 3}}));
  EXPECT_EQ(split(8, Shares{0, 3, 0, 1, 0}), (Partition{{0, 0}, {0, 6}, {6, 0}, {6, 2}, {8, 0}}));
  EXPECT_EQ(split(1, Shares{1, 1, 1}), (Partition{{0, 0}, {0, 1}, {1, 0}}));
}

}  // namespace
}  // namespace polyglow
