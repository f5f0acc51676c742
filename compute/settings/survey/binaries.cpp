#include "compute/settings/survey/binaries.hpp"

#include <algorithm>
#include <cmath>
#include <glm/geometric.hpp>
#include <glm/matrix.hpp>
#include <mutex>

namespace polyglow {
namespace {

/// In a system up to this size, every particle's partner is searched for. In a larger one, pairs are looked
/// for only within the tree's leaves, which misses about one binary in a hundred.
constexpr std::size_t searched_in_full = 65536;

/// Returns the kinetic energy of the relative motion over the potential energy. It is below 1 for a bound
/// pair.
double energy_ratio(const Particle& a, const Particle& b, double gravitational_constant) {
  const glm::dvec3 motion = b.velocity - a.velocity;
  return glm::dot(motion, motion) * glm::distance(a.position, b.position) /
         (2 * gravitational_constant * (a.mass + b.mass));
}

/// Estimates how many pairs this close in position and in velocity a smooth system would have by chance.
double chance_pairs(const Particles& particles, const MassTree& tree, std::uint32_t first,
                    std::uint32_t second) {
  const Particle& a = particles[first];
  const Particle& b = particles[second];
  const std::vector<MassTree::Neighbour> around = tree.nearest(point_of(particles, first), 9);
  const double reach = around.back().distance;
  const auto neighbours = static_cast<double>(around.size());
  double dispersion = 0;
  glm::dmat3 spread(0);
  for (const MassTree::Neighbour& other : around) {
    const glm::dvec3 motion = particles[other.index].velocity - (a.velocity + b.velocity) / 2.0;
    const glm::dvec3 offset = (particles[other.index].position - a.position) / reach;
    dispersion += glm::dot(motion, motion) / neighbours;
    spread += glm::outerProduct(offset, offset) / neighbours;
  }
  const double relative_distance = glm::distance(a.position, b.position) / reach;
  double relative_speed = std::min(glm::distance(a.velocity, b.velocity) / std::sqrt(dispersion), 1.0);
  // In a smooth flow, near particles have near velocities anyway.
  if (relative_speed < 4 * relative_distance) relative_speed = 1;
  const double dimensions = glm::determinant(spread) < 1e-4 ? 2 : 3;
  return static_cast<double>(particles.size()) * neighbours / 2 *
         std::pow(relative_distance * relative_speed, dimensions);
}

}  // namespace

double closest_approach(const Particle& a, const Particle& b, double gravitational_constant) {
  const glm::dvec3 offset = b.position - a.position;
  const double distance = glm::length(offset);
  const double ratio = energy_ratio(a, b, gravitational_constant);
  if (!(ratio < 1)) return distance;
  const glm::dvec3 spin = glm::cross(offset, b.velocity - a.velocity);
  const double semi_latus_rectum = glm::dot(spin, spin) / (gravitational_constant * (a.mass + b.mass));
  const double semi_major_axis = distance / (2 - 2 * ratio);
  return semi_latus_rectum / (1 + std::sqrt(std::max(1 - semi_latus_rectum / semi_major_axis, 0.0)));
}

double radian_time(const Particle& a, const Particle& b, double gravitational_constant) {
  const double ratio = energy_ratio(a, b, gravitational_constant);
  if (!(ratio < 1)) return HUGE_VAL;
  const double semi_major_axis = glm::distance(a.position, b.position) / (2 - 2 * ratio);
  return semi_major_axis * std::sqrt(semi_major_axis / (gravitational_constant * (a.mass + b.mass)));
}

std::vector<Binary> find_binaries(const Particles& particles, const MassTree& tree,
                                  double gravitational_constant) {
  std::vector<Binary> binaries;
  std::mutex mutex;
  const auto test_pair = [&](std::uint32_t first, std::uint32_t second) {
    // Neighbours at rest are bound too, and have no orbit.
    const double ratio = energy_ratio(particles[first], particles[second], gravitational_constant);
    const bool binary = ratio > 0.01 && ratio < 1 && chance_pairs(particles, tree, first, second) < 1e-3;
    if (!binary) return;
    const std::scoped_lock lock(mutex);
    binaries.push_back(
        {{first, second}, glm::distance(particles[first].velocity, particles[second].velocity)});
  };
  tree.visit_leaves([&](std::span<const MassTree::Point> leaf) {
    // A binary is far smaller than the leaf that it is in, unless it has the leaf to itself.
    double close = 0;
    for (const MassTree::Point& point : leaf)
      close = std::max(close, glm::distance(point.position, leaf.front().position) / 16);
    if (leaf.size() == 2) close = HUGE_VAL;
    for (std::size_t i = 0; i < leaf.size(); ++i) {
      if (leaf[i].mass == 0) continue;
      if (particles.size() <= searched_in_full) {
        if (const auto partner = tree.partner(leaf[i])) test_pair(leaf[i].index, partner->index);
        continue;
      }
      for (const MassTree::Point& other : leaf.first(i)) {
        const glm::dvec3 offset = other.position - leaf[i].position;
        if (glm::dot(offset, offset) < close * close && other.mass > 0) test_pair(leaf[i].index, other.index);
      }
    }
  });
  // A pair may have been found from both sides.
  for (Binary& binary : binaries) std::ranges::sort(binary.members);
  std::ranges::sort(binaries, {}, &Binary::members);
  const auto same_pair = [](const Binary& a, const Binary& b) { return a.members == b.members; };
  binaries.erase(std::unique(binaries.begin(), binaries.end(), same_pair), binaries.end());
  return binaries;
}

}  // namespace polyglow
