#include "compute/settings/survey/tree/mass_node.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <thread>

namespace polyglow {
namespace {

/// Smaller nodes are not worth a thread.
constexpr std::size_t points_for_thread = 32768;

struct NodeCut {
  int axis;
  double middle;
};

NodeCut cut_of(const MassNode& node) {
  const glm::dvec3 sides = node.high - node.low;
  int axis = sides.y > sides.x ? 1 : 0;
  if (sides.z > sides[axis]) axis = 2;
  return {axis, node.low[axis] + sides[axis] / 2};
}

/// Returns false if all of the node's points are on one side of the cut.
bool try_to_split(MassNode& node) {
  const std::size_t below = node.partition();
  if (below == 0 || below == node.points.size()) return false;
  node.divide(below);
  return true;
}

void sort_leaf(std::span<MassPoint> points) {
  if (points.size() > points_in_leaf) {
    std::ranges::sort(points, {}, &MassPoint::index);
    return;
  }
  // Counting the lower indices takes no branch that could be mispredicted.
  std::array<MassPoint, points_in_leaf> copies;
  std::ranges::copy(points, copies.begin());
  const std::span unsorted = std::span(copies).first(points.size());
  for (const MassPoint& point : unsorted) {
    std::size_t place = 0;
    for (const MassPoint& other : unsorted) place += static_cast<std::size_t>(other.index < point.index);
    points[place] = point;
  }
}

void build_on_threads(MassNode& node, LeafOrder order, std::size_t threads) {
  if (node.points.size() <= points_in_leaf || !try_to_split(node)) node.fit_box();
  if (node.children.empty() && node.points.size() > points_in_leaf) try_to_split(node);
  if (node.children.empty()) {
    if (order == LeafOrder::by_index) sort_leaf(node.points);
    LeafSums sums;
    sums.add(node.points, node.low);
    node.take_sums(sums);
    return;
  }
  MassNode& first = node.children[0];
  MassNode& second = node.children[1];
  if (threads > 1 && std::min(first.points.size(), second.points.size()) > points_for_thread) {
    auto other = std::async(std::launch::async, [&] { build_on_threads(second, order, threads / 2); });
    build_on_threads(first, order, threads / 2);
    other.get();
  } else {
    for (MassNode& child : node.children) build_on_threads(child, order, threads);
  }
  node.join_children();
}

}  // namespace

void LeafSums::add(std::span<const MassPoint> points, glm::dvec3 low) {
  for (const MassPoint& point : points) {
    moment += point.mass * (point.position - low);
    mass += point.mass;
    heaviest = std::max(heaviest, point.mass);
  }
}

double MassNode::distance_squared(glm::dvec3 from) const {
  const glm::dvec3 offset = from - glm::clamp(from, low, high);
  return glm::dot(offset, offset);
}

std::span<const MassPoint> MassNode::leaf_points() const {
  return points.first(children.empty() ? std::min(points.size(), points_in_leaf) : 0);
}

void MassNode::build(LeafOrder order) {
  // The cuts are uneven, so there are more threads than cores.
  build_on_threads(*this, order, std::size_t{4} * std::thread::hardware_concurrency());
}

void MassNode::fit_box() {
  low = glm::dvec3(HUGE_VAL);
  high = -low;
  for (const MassPoint& point : points) {
    low = glm::min(low, point.position);
    high = glm::max(high, point.position);
  }
}

std::size_t MassNode::partition() const {
  const NodeCut cut = cut_of(*this);
  // Every point is swapped, since a branch here would be mispredicted half of the time.
  const std::span<MassPoint> all = points;
  std::size_t below = 0;
  for (MassPoint& point : all) {
    const bool is_below = point.position[cut.axis] < cut.middle;
    std::swap(point, all[below]);
    below += static_cast<std::size_t>(is_below);
  }
  return below;
}

void MassNode::divide(std::size_t below) {
  const NodeCut cut = cut_of(*this);
  children = {{points.first(below), low, high}, {points.subspan(below), low, high}};
  children[0].high[cut.axis] = children[1].low[cut.axis] = cut.middle;
}

void MassNode::take_sums(const LeafSums& sums) {
  mass = sums.mass;
  heaviest = sums.heaviest;
  centre = mass > 0 ? low + sums.moment / mass : low;
}

void MassNode::join_children() {
  const MassNode& first = children[0];
  const MassNode& second = children[1];
  low = glm::min(first.low, second.low);
  high = glm::max(first.high, second.high);
  take_sums({first.mass * (first.centre - low) + second.mass * (second.centre - low),
             first.mass + second.mass, std::max(first.heaviest, second.heaviest)});
}

}  // namespace polyglow
