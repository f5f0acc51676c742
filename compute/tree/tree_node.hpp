#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "kernels/common/constants.h"

namespace polyglow {

/// A node as the device stores it. Node in kernels/tree/node.h describes the members.
struct TreeNode {
  std::array<float, 4> sphere{};
  std::array<float, 4> properties{};
  std::uint32_t first = 0;
  std::uint32_t count = 0;
  std::array<std::uint32_t, 2> children{};
  std::uint32_t parent = NO_NODE;
  std::uint32_t cell_above = NO_NODE;
  std::uint32_t slot = NO_NODE;
  std::uint32_t level = 0;
};
static_assert(sizeof(TreeNode) == NODE_BYTES);

/// The level of a node with `count` particles, counted up from the leaves.
constexpr std::uint32_t level_of(std::uint64_t count) {
  return (66 - static_cast<std::uint32_t>(std::countl_zero((count - 1) / LEAF_SIZE))) / 3;
}

}  // namespace polyglow
