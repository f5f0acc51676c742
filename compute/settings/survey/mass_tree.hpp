#pragma once

#include <functional>
#include <memory>
#include <span>

#include "compute/model/particles.hpp"

namespace polyglow {

/// A k-d tree on the host, for approximate queries about a system before it runs. A node is cut at the middle
/// of its longest side, so that a small, dense clump soon gets nodes of its own. The results do not depend on
/// the number of cores, and any thread may call it.
class MassTree {
 public:
  struct Point {
    glm::dvec3 position{0};
    double mass = 0;
    std::uint32_t index = 0;  ///< The caller's number for the point.
  };
  struct Neighbour {
    double distance = 0;
    std::uint32_t index = 0;

    auto operator<=>(const Neighbour&) const = default;
  };
  /// The gravitational field at a point, with G = 1.
  struct Field {
    glm::dvec3 acceleration{0};
    double depth = 0;  ///< Minus the potential.
    double tide = 0;   ///< The sum of mass over distance cubed, which is an orbital frequency squared.
  };

  explicit MassTree(std::vector<Point> points);
  /// Each point has its particle's input index.
  explicit MassTree(const Particles& particles);

  /// Points that are near each other in this list are mostly near each other in space.
  [[nodiscard]] std::span<const Point> points() const { return points_; }

  [[nodiscard]] double mass() const { return root_.mass; }
  [[nodiscard]] double heaviest() const { return root_.heaviest; }

  /// Returns up to `count` other points, the nearest first.
  [[nodiscard]] std::vector<Neighbour> nearest(const Point& from, std::size_t count) const;
  /// Returns the other point with the largest mass over distance cubed, which is the one that `from` orbits,
  /// if it orbits any.
  [[nodiscard]] std::optional<Neighbour> partner(const Point& from) const;
  /// Returns the field of the other points with that Plummer softening, to about 10%.
  [[nodiscard]] Field field(const Point& at, double softening) const;
  void visit_within(glm::dvec3 centre, double radius, const std::function<void(const Point&)>& visit) const;
  /// Calls `visit` with the points of each leaf, on every core.
  void visit_leaves(const std::function<void(std::span<const Point>)>& visit) const;

 private:
  struct Node {
    std::span<Point> points;
    glm::dvec3 low{0};
    glm::dvec3 high{0};
    glm::dvec3 centre{0};  ///< The centre of mass.
    double mass = 0;
    double heaviest = 0;
    std::vector<Node> children{};  ///< There are two, or none in a leaf.

    [[nodiscard]] double distance_squared(glm::dvec3 from) const;
    [[nodiscard]] std::span<const Point> leaf_points() const;
    void fit_box();
    bool split();
    void build(std::size_t threads);
  };

  /// Descends into each node that `enters` accepts, the nearer child first, and calls `visit` with each point
  /// of the leaves that it reaches.
  template <typename Enters, typename Visit>
  static void walk(const Node& node, glm::dvec3 from, const Enters& enters, const Visit& visit);

  std::vector<Point> points_;
  Node root_;
};

MassTree::Point point_of(const Particles& particles, std::size_t index);

}  // namespace polyglow
