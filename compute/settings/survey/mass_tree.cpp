#include "compute/settings/survey/mass_tree.hpp"

#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

constexpr std::size_t points_in_leaf = 32;
/// Smaller nodes are not worth a thread.
constexpr std::size_t points_for_thread = 32768;

double squared_length(glm::dvec3 vector) {
  return glm::dot(vector, vector);
}

std::vector<MassTree::Point> points_of(const Particles& particles) {
  std::vector<MassTree::Point> points;
  points.reserve(particles.size());
  for (std::size_t i = 0; i < particles.size(); ++i) points.push_back(point_of(particles, i));
  return points;
}

}  // namespace

MassTree::Point point_of(const Particles& particles, std::size_t index) {
  return {particles[index].position, particles[index].mass, static_cast<std::uint32_t>(index)};
}

double MassTree::Node::distance_squared(glm::dvec3 from) const {
  return squared_length(from - glm::clamp(from, low, high));
}

/// Returns no points unless the node is a leaf. A leaf with more than points_in_leaf has them all at one
/// position, and there may be millions, so only the first are returned.
std::span<const MassTree::Point> MassTree::Node::leaf_points() const {
  return points.first(children.empty() ? std::min(points.size(), points_in_leaf) : 0);
}

void MassTree::Node::fit_box() {
  low = glm::dvec3(HUGE_VAL);
  high = -low;
  for (const Point& point : points) {
    low = glm::min(low, point.position);
    high = glm::max(high, point.position);
  }
}

/// Cuts the node's box in the middle of its longest side. Returns false if all of its points are on one side.
bool MassTree::Node::split() {
  const glm::dvec3 sides = high - low;
  int axis = sides.y > sides.x ? 1 : 0;
  if (sides.z > sides[axis]) axis = 2;
  const double middle = low[axis] + sides[axis] / 2;
  // Every point is swapped, since a branch here would be mispredicted half of the time.
  std::size_t below = 0;
  for (Point& point : points) {
    const bool is_below = point.position[axis] < middle;
    std::swap(point, points[below]);
    below += static_cast<std::size_t>(is_below);
  }
  if (below == 0 || below == points.size()) return false;
  children = {{points.first(below), low, high}, {points.subspan(below), low, high}};
  children[0].high[axis] = children[1].low[axis] = middle;
  return true;
}

/// Builds the subtree. The node's box must hold its points, and afterwards it is the smallest that does.
void MassTree::Node::build(std::size_t threads) {
  if (points.size() <= points_in_leaf || !split()) fit_box();
  if (children.empty() && points.size() > points_in_leaf) split();
  glm::dvec3 moment{0};
  if (children.empty()) {
    for (const Point& point : points) {
      moment += point.mass * (point.position - low);
      mass += point.mass;
      heaviest = std::max(heaviest, point.mass);
    }
  } else {
    Node& first = children[0];
    Node& second = children[1];
    if (threads > 1 && std::min(first.points.size(), second.points.size()) > points_for_thread) {
      auto other = std::async(std::launch::async, [&] { second.build(threads / 2); });
      first.build(threads / 2);
      other.get();
    } else {
      for (Node& child : children) child.build(threads);
    }
    low = glm::min(first.low, second.low);
    high = glm::max(first.high, second.high);
    moment = first.mass * (first.centre - low) + second.mass * (second.centre - low);
    mass = first.mass + second.mass;
    heaviest = std::max(first.heaviest, second.heaviest);
  }
  centre = mass > 0 ? low + moment / mass : low;
}

MassTree::MassTree(std::vector<Point> points) : points_(std::move(points)), root_{points_} {
  root_.fit_box();
  // The cuts are uneven, so there are more threads than cores.
  root_.build(std::size_t{4} * std::thread::hardware_concurrency());
}

MassTree::MassTree(const Particles& particles) : MassTree(points_of(particles)) {}

template <typename Enters, typename Visit>
void MassTree::walk(const Node& node, glm::dvec3 from, const Enters& enters, const Visit& visit) {
  if (!enters(node)) return;
  for (const Point& point : node.leaf_points()) visit(point);
  if (node.children.empty()) return;
  const std::size_t nearer =
      node.children[1].distance_squared(from) < node.children[0].distance_squared(from) ? 1 : 0;
  walk(node.children[nearer], from, enters, visit);
  walk(node.children[1 - nearer], from, enters, visit);
}

std::vector<MassTree::Neighbour> MassTree::nearest(const Point& from, std::size_t count) const {
  // The distances are squared until the end.
  std::vector<Neighbour> found;
  found.reserve(count + 1);
  const auto is_wanted = [&](double squared) {
    return found.size() < count || squared < found.back().distance;
  };
  walk(
      root_, from.position, [&](const Node& node) { return is_wanted(node.distance_squared(from.position)); },
      [&](const Point& point) {
        const Neighbour other{squared_length(point.position - from.position), point.index};
        if (point.index == from.index || !is_wanted(other.distance)) return;
        found.insert(std::ranges::upper_bound(found, other), other);
        if (found.size() > count) found.pop_back();
      });
  for (Neighbour& other : found) other.distance = std::sqrt(other.distance);
  return found;
}

std::optional<MassTree::Neighbour> MassTree::partner(const Point& from) const {
  std::optional<Neighbour> best;
  double tide = 0;
  const auto beats = [&](double mass, double squared) { return mass > tide * squared * std::sqrt(squared); };
  walk(
      root_, from.position,
      [&](const Node& node) { return beats(node.heaviest, node.distance_squared(from.position)); },
      [&](const Point& point) {
        const double squared = squared_length(point.position - from.position);
        if (squared == 0 || !beats(point.mass, squared)) return;
        best = {std::sqrt(squared), point.index};
        tide = point.mass / (squared * best->distance);
      });
  return best;
}

MassTree::Field MassTree::field(const Point& at, double softening) const {
  Field field;
  const auto add = [&](glm::dvec3 position, double mass) {
    const glm::dvec3 offset = position - at.position;
    const double squared = squared_length(offset) + softening * softening;
    if (squared == 0) return;
    const double depth = mass / std::sqrt(squared);
    const double tide = depth / squared;
    field = {field.acceleration + tide * offset, field.depth + depth, field.tide + tide};
  };
  for (std::vector<const Node*> open{&root_}; !open.empty();) {
    const Node& node = *open.back();
    open.pop_back();
    if (node.mass == 0) continue;
    if (node.distance_squared(at.position) > 0.1 * squared_length(node.high - node.low)) {
      add(node.centre, node.mass);
      continue;
    }
    for (const Node& child : node.children) open.push_back(&child);
    for (const Point& point : node.leaf_points()) {
      if (point.index != at.index) add(point.position, point.mass);
    }
  }
  return field;
}

void MassTree::visit_within(glm::dvec3 centre, double radius,
                            const std::function<void(const Point&)>& visit) const {
  walk(
      root_, centre, [&](const Node& node) { return node.distance_squared(centre) <= radius * radius; },
      [&](const Point& point) {
        if (squared_length(point.position - centre) <= radius * radius) visit(point);
      });
}

void MassTree::visit_leaves(const std::function<void(std::span<const Point>)>& visit) const {
  std::vector<std::span<const Point>> leaves;
  for (std::vector<const Node*> open{&root_}; !open.empty();) {
    const Node& node = *open.back();
    open.pop_back();
    if (node.children.empty()) leaves.push_back(node.leaf_points());
    for (const Node& child : node.children) open.push_back(&child);
  }
  for_each_index(leaves.size(), 256, [&](std::size_t leaf) { visit(leaves[leaf]); });
}

}  // namespace polyglow
