#include "compute/settings/survey/tree/queries.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

namespace polyglow {
namespace {

double squared_length(glm::dvec3 vector) {
  return glm::dot(vector, vector);
}

PointField field_of_mass(glm::dvec3 offset, double mass, double softening) {
  const double squared = squared_length(offset) + softening * softening;
  if (squared == 0) return {};
  const double depth = mass / std::sqrt(squared);
  const double tide = depth / squared;
  return {tide * offset, depth, tide};
}

}  // namespace

void NearestSearch::offer(const MassPoint& point) {
  const double squared = squared_length(point.position - from.position);
  if (wants(squared, point.mass) && point.index != from.index) keep({squared, point.index});
}

void NearestSearch::keep(Neighbour other) {
  std::size_t place = count;
  while (place > 0 && other < kept[place - 1]) --place;
  if (place == wanted || (place > 0 && kept[place - 1] == other)) return;
  count = std::min(count + 1, wanted);
  for (std::size_t k = count - 1; k > place; --k) kept[k] = kept[k - 1];
  kept[place] = other;
}

void NearestSearch::merge(const NearestSearch& other) {
  for (const Neighbour& neighbour : other.found()) keep(neighbour);
}

bool PartnerSearch::wants(double squared, double mass) const {
  return mass > 0 && (squared == 0 || mass / (squared * std::sqrt(squared)) >= tide);
}

void PartnerSearch::offer(const MassPoint& point) {
  if (point.mass == 0) return;
  const double squared = squared_length(point.position - from.position);
  if (squared == 0) return;
  const double length = std::sqrt(squared);
  const double own = point.mass / (squared * length);
  if (own >= tide) merge({from, point.index, length, own});
}

void PartnerSearch::merge(const PartnerSearch& other) {
  if (other.partner && (!partner || other.tide > tide || (other.tide == tide && *other.partner < *partner)))
    *this = other;
}

std::optional<PointField> FieldSum::of_whole(const MassNode& node) const {
  if (node.mass == 0) return PointField();
  if (node.distance_squared(at.position) > 0.1 * squared_length(node.high - node.low))
    return field_of_mass(node.centre - at.position, node.mass, softening);
  return std::nullopt;
}

PointField FieldSum::of_point(const MassPoint& point) const {
  return point.index == at.index ? PointField()
                                 : field_of_mass(point.position - at.position, point.mass, softening);
}

std::optional<double> MassSum::of_whole(const MassNode& node) const {
  if (node.mass == 0 || node.distance_squared(centre) > radius * radius) return 0;
  if (squared_length(glm::max(centre - node.low, node.high - centre)) <= radius * radius) return node.mass;
  return std::nullopt;
}

double MassSum::of_point(const MassPoint& point) const {
  return squared_length(point.position - centre) <= radius * radius ? point.mass : 0;
}

}  // namespace polyglow
