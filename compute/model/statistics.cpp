#include "compute/model/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "compute/model/parallel.hpp"

namespace polyglow {

double quantile(std::vector<double> values, double fraction) {
  if (values.empty()) return 0;
  const auto rank = static_cast<std::size_t>(fraction * static_cast<double>(values.size()));
  const auto place = values.begin() + static_cast<std::ptrdiff_t>(std::min(rank, values.size() - 1));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

double round_down_to_125(double value) {
  const double decade = std::pow(10, std::floor(std::log10(value)));
  return decade * (value >= 5 * decade ? 5 : value >= 2 * decade ? 2 : 1);
}

glm::dvec3 median(std::span<const glm::dvec3> points) {
  glm::dvec3 result{0};
  // The axes of a large sample are taken side by side.
  for_each_index(3, points.size() > 16384 ? 1 : 3, [&](std::size_t k) {
    const auto axis = static_cast<int>(k);
    std::vector<double> values(points.size());
    for (std::size_t i = 0; i < points.size(); ++i) values[i] = points[i][axis];
    result[axis] = quantile(std::move(values), 0.5);
  });
  return result;
}

std::vector<std::size_t> spread_indices(std::size_t count, std::size_t limit) {
  std::vector<std::size_t> indices(std::min(count, limit));
  for (std::size_t i = 0; i < indices.size(); ++i) indices[i] = i * count / indices.size();
  return indices;
}

std::vector<glm::dvec3> sample(const Snapshot& system, glm::dvec3 Particle::*member, std::size_t limit) {
  return system.slice().pick(spread_indices(system.count(), limit),
                             [&](std::size_t row) { return system.particles[row].*member; });
}

double enclosing_radius(std::span<const glm::dvec3> points, glm::dvec3 centre, double fraction) {
  std::vector<double> radii;
  radii.reserve(points.size());
  for (const glm::dvec3& point : points) radii.push_back(glm::distance(point, centre));
  return quantile(std::move(radii), fraction);
}

double nearest_distance(std::span<const glm::dvec3> points, glm::dvec3 from) {
  double nearest = std::numeric_limits<double>::infinity();
  for (const glm::dvec3& point : points) {
    const double squared = glm::dot(point - from, point - from);
    if (squared > 0 && squared < nearest) nearest = squared;
  }
  return std::isinf(nearest) ? 0 : std::sqrt(nearest);
}

double neighbour_spacing(std::span<const glm::dvec3> points, std::size_t population, double fraction) {
  if (points.empty()) return 0;
  std::vector<double> distances;
  for (const std::size_t i : spread_indices(points.size(), 256)) {
    distances.push_back(nearest_distance(points, points[i]));
  }
  const double thinning = static_cast<double>(points.size()) / static_cast<double>(population);
  return quantile(std::move(distances), fraction) * std::cbrt(thinning);
}

}  // namespace polyglow
