// The top of a k-d tree whose points are on several ranks. The ranks make together the cuts that
// MassNode::build() would make with all the points.
#pragma once

#include "compute/model/ranks/slice.hpp"
#include "compute/settings/survey/tree/mass_node.hpp"

namespace polyglow {

/// A leaf of the top tree.
struct Subtree {
  MassNode* root = nullptr;
  Share places{};         ///< Where its points lie in the order of the whole tree.
  std::size_t owner = 0;  ///< The rank that builds it and answers for it.
  /// It is a leaf that is too large for one rank, since its points coincide. Its owner gets the points that
  /// queries see, and the following ranks share the rest.
  bool spills = false;
};

/// Collective. Cuts `root`, which has the points of this rank's slice, until no node that can be cut has more
/// than `limit` points over all ranks. Returns the subtrees in the tree's order. Each root has this rank's
/// points, and a box that holds those of all ranks. One that spills is complete, with its masses.
std::vector<Subtree> cut_top_tree(MassNode& root, const Slice& slice, std::size_t limit);

/// Collective. Sends the subtrees' points to their owners, and returns those that this rank gets. The roots
/// then refer to that list. A subtree's points arrive in the order of the ranks that sent them.
std::vector<MassPoint> move_to_owners(std::span<const Subtree> subtrees, const Slice& slice);

}  // namespace polyglow
