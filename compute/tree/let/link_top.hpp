#pragma once

#include <span>
#include <vector>

#include "compute/tree/tree_node.hpp"

namespace polyglow {

/// Links the nodes above the cut, just as the kernels of one worker with all the particles would.
///
/// `cut` holds every worker's, in order, and `ranks` that of the split before each. Returns the new nodes,
/// the root first, and then the cut. They are numbered from `first_node`. A new node that is a cell has slot
/// 0.
std::vector<TreeNode> link_top(std::span<const TreeNode> cut, std::span<const std::uint32_t> ranks,
                               std::uint32_t first_node);

}  // namespace polyglow
