#include "compute/model/diagnostics.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

namespace polyglow {

Bulk bulk_of(const Particles& particles) {
  // Summing in blocks keeps the rounding of a billion terms small.
  constexpr std::size_t block = 4096;
  Bulk all;
  glm::dvec3 positions{0};
  for (std::size_t first = 0; first < particles.size(); first += block) {
    Bulk part;
    for (const Particle& p : std::span(particles).subspan(first, std::min(block, particles.size() - first))) {
      part.mass += p.mass;
      part.centre += p.mass * p.position;
      part.kinetic += p.mass * glm::dot(p.velocity, p.velocity) / 2;
      part.momentum += p.mass * p.velocity;
      part.angular_momentum += p.mass * glm::cross(p.position, p.velocity);
      positions += p.position;
      ++all.counts[static_cast<std::size_t>(p.component.type)];
    }
    all = {all.mass + part.mass,
           all.centre + part.centre,
           all.kinetic + part.kinetic,
           all.momentum + part.momentum,
           all.angular_momentum + part.angular_momentum,
           all.counts};
  }
  all.centre = all.mass > 0 ? all.centre / all.mass : positions / static_cast<double>(particles.size());
  return all;
}

std::vector<double> lagrangian_radii(const Particles& particles, const Bulk& bulk,
                                     std::span<const double> fractions) {
  std::vector<std::pair<double, double>> shells;
  shells.reserve(particles.size());
  for (const Particle& particle : particles) {
    shells.emplace_back(
        glm::distance(particle.position, bulk.centre),
        bulk.mass > 0 ? particle.mass / bulk.mass : 1 / static_cast<double>(particles.size()));
  }
  std::sort(shells.begin(), shells.end());
  std::vector<double> radii;
  double within = 0;
  for (const auto& [radius, part] : shells) {
    within += part;
    while (radii.size() < fractions.size() && within >= fractions[radii.size()] - 1e-12)
      radii.push_back(radius);
  }
  radii.resize(fractions.size(), shells.back().first);
  return radii;
}

}  // namespace polyglow
