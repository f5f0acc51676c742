#pragma once

#include <span>

#include "compute/model/particles.hpp"

namespace polyglow {

inline constexpr std::size_t points_in_leaf = 32;

struct MassPoint {
  glm::dvec3 position{0};
  double mass = 0;
  std::size_t index = 0;  ///< The caller's number for the point.
};

/// The running sums over a leaf's points.
struct LeafSums {
  glm::dvec3 moment{0};  ///< It is taken about the leaf's low corner.
  double mass = 0;
  double heaviest = 0;

  void add(std::span<const MassPoint> points, glm::dvec3 low);
};

/// With `by_index`, a tree depends only on which points it has, and not on the order in which they came.
enum class LeafOrder : std::uint8_t { as_cut, by_index };

/// A node of a k-d tree on the host, for approximate queries about a system before it runs. A node is cut at
/// the middle of its longest side, so that a small, dense clump soon gets nodes of its own. Building it
/// reorders the points, so that those that are near in the list are mostly near in space. The result does
/// not depend on the number of cores.
struct MassNode {
  std::span<MassPoint> points;
  glm::dvec3 low{0};
  glm::dvec3 high{0};
  glm::dvec3 centre{0};  ///< The centre of mass.
  double mass = 0;
  double heaviest = 0;
  std::vector<MassNode> children{};  ///< There are two, or none in a leaf.
  /// The root of each subtree of a DividedTree has that subtree's number.
  std::optional<std::uint32_t> subtree{};

  [[nodiscard]] double distance_squared(glm::dvec3 from) const;
  /// Returns no points unless the node is a leaf. A leaf with more than points_in_leaf has them all at one
  /// position, and there may be millions, so only the first are returned.
  [[nodiscard]] std::span<const MassPoint> leaf_points() const;

  /// Builds all that is below the node, on every core. The node's box must hold its points, and afterwards it
  /// is the smallest that does.
  void build(LeafOrder order);

  // These are the steps of build().
  void fit_box();
  /// Moves the points that are below the cut to the front, and returns their number.
  [[nodiscard]] std::size_t partition() const;
  /// Gives the node its children, after partition().
  void divide(std::size_t below);
  void take_sums(const LeafSums& sums);
  /// Sets the box and the masses from those of the children.
  void join_children();
};

/// Descends into each node that `enters` accepts, the nearer child first, and calls `visit` with each point
/// of the leaves that it reaches.
template <typename Enters, typename Visit>
void walk_nodes(const MassNode& node, glm::dvec3 from, const Enters& enters, const Visit& visit) {
  if (!enters(node)) return;
  for (const MassPoint& point : node.leaf_points()) visit(point);
  if (node.children.empty()) return;
  const std::size_t nearer =
      node.children[1].distance_squared(from) < node.children[0].distance_squared(from) ? 1 : 0;
  walk_nodes(node.children[nearer], from, enters, visit);
  walk_nodes(node.children[1 - nearer], from, enters, visit);
}

}  // namespace polyglow
