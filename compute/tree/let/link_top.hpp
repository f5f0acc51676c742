#pragma once

#include <span>
#include <vector>

#include "compute/tree/place_numbering.hpp"

namespace polyglow {

/// Builds the top tree: the nodes above the branch nodes, linked just as one worker with all the particles
/// would link them.
///
/// `branches` holds every worker's branch nodes in Morton order, and `ranks` the rank of the split before
/// each. Returns the new nodes, with the root first, followed by the branch nodes. All are numbered from
/// `first_node`, and get their spans from `numbering`. A new node has slot 0 if it is a cell that holds any
/// of the places `walked`.
std::vector<TreeNode> link_top(std::span<const TreeNode> branches, std::span<const std::uint32_t> ranks,
                               std::uint32_t first_node, Share walked, const PlaceNumbering& numbering);

}  // namespace polyglow
