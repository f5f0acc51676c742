#pragma once

#include <span>
#include <vector>

#include "compute/tree/tree_node.hpp"

namespace polyglow {

/// Builds the top tree: the nodes above the branch nodes, linked just as one worker with all the particles
/// would link them.
///
/// `branches` holds every worker's branch nodes in Morton order, and `ranks` the rank of the split before
/// each. Returns the new nodes, with the root first, followed by the branch nodes. All are numbered from
/// `first_node`. A new node that is a cell has slot 0.
std::vector<TreeNode> link_top(std::span<const TreeNode> branches, std::span<const std::uint32_t> ranks,
                               std::uint32_t first_node);

}  // namespace polyglow
