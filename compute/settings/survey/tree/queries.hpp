// What can be asked of a tree of MassNodes. No answer depends on the order in which the nodes are visited, so
// several ranks can each do a part.
//
// A search keeps the best points that it is offered, and breaks ties by index. Offering a point twice changes
// nothing. `wants` says whether a point at that squared distance and with that mass could still be kept.
//
// A sum adds the two children of a node, unless `of_whole` gives the node's value at once.
#pragma once

#include "compute/settings/survey/tree/mass_node.hpp"

namespace polyglow {

/// Finds the other points that are nearest to `from`.
struct NearestSearch {
  struct Neighbour {
    double distance_squared = 0;
    std::size_t index = 0;

    auto operator<=>(const Neighbour&) const = default;
  };
  static constexpr std::size_t most = 12;

  MassPoint from{};
  std::size_t wanted = most;
  std::size_t count = 0;
  std::array<Neighbour, most> kept{};

  /// The nearest comes first.
  [[nodiscard]] std::span<const Neighbour> found() const { return std::span(kept).first(count); }

  [[nodiscard]] bool wants(double squared, double /*mass*/) const {
    return count < wanted || squared <= kept[count - 1].distance_squared;
  }
  void offer(const MassPoint& point);
  void keep(Neighbour other);
  void merge(const NearestSearch& other);
};

/// Finds the other point with the largest mass over distance cubed, which is the one that `from` orbits, if
/// it orbits any.
struct PartnerSearch {
  MassPoint from{};
  std::optional<std::size_t> partner{};  ///< Its index.
  double distance = 0;
  double tide = 0;

  [[nodiscard]] bool wants(double squared, double mass) const;
  void offer(const MassPoint& point);
  void merge(const PartnerSearch& other);
};

template <typename Search>
void search_below(const MassNode& root, Search& search) {
  const glm::dvec3 from = search.from.position;
  walk_nodes(
      root, from,
      [&](const MassNode& node) { return search.wants(node.distance_squared(from), node.heaviest); },
      [&](const MassPoint& point) { search.offer(point); });
}

/// The gravitational field at a point, with G = 1.
struct PointField {
  glm::dvec3 acceleration{0};
  double depth = 0;  ///< Minus the potential.
  double tide = 0;   ///< The sum of mass over distance cubed, which is an orbital frequency squared.

  PointField operator+(const PointField& other) const {
    return {acceleration + other.acceleration, depth + other.depth, tide + other.tide};
  }
};

/// Sums the field of the other points with that Plummer softening, to about 10%.
struct FieldSum {
  using Value = PointField;

  MassPoint at{};
  double softening = 0;

  [[nodiscard]] std::optional<Value> of_whole(const MassNode& node) const;
  [[nodiscard]] Value of_point(const MassPoint& point) const;
};

/// Sums the mass within a sphere.
struct MassSum {
  using Value = double;

  glm::dvec3 centre{0};
  double radius = 0;

  [[nodiscard]] std::optional<Value> of_whole(const MassNode& node) const;
  [[nodiscard]] Value of_point(const MassPoint& point) const;
};

template <typename Sum>
auto sum_below(const MassNode& node, const Sum& sum) {
  if (const auto whole = sum.of_whole(node)) return *whole;
  if (!node.children.empty()) return sum_below(node.children[0], sum) + sum_below(node.children[1], sum);
  typename Sum::Value value{};
  for (const MassPoint& point : node.leaf_points()) value = value + sum.of_point(point);
  return value;
}

}  // namespace polyglow
