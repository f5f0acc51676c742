#include "compute/model/physics/diagnostics.hpp"

#include <algorithm>
#include <glm/geometric.hpp>

#include "compute/model/statistics.hpp"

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

glm::dvec3 density_centre(const Particles& particles) {
  Particles within;
  for (const std::size_t i : spread_indices(particles.size(), 65536)) within.push_back(particles[i]);
  const std::size_t fewest = std::max<std::size_t>(within.size() / 10, 100);
  for (;;) {
    const glm::dvec3 centre = bulk_of(within).centre;
    const std::size_t kept = within.size() * 4 / 5;
    if (kept < fewest) return centre;
    std::nth_element(within.begin(), within.begin() + static_cast<std::ptrdiff_t>(kept), within.end(),
                     [&](const Particle& a, const Particle& b) {
                       return glm::distance(a.position, centre) < glm::distance(b.position, centre);
                     });
    within.resize(kept);
  }
}

std::vector<double> lagrangian_radii(const Particles& particles, glm::dvec3 centre,
                                     std::span<const double> fractions) {
  double mass = 0;
  for (const Particle& particle : particles) mass += particle.mass;
  std::vector<std::pair<double, double>> shells;
  shells.reserve(particles.size());
  for (const Particle& particle : particles) {
    shells.emplace_back(glm::distance(particle.position, centre),
                        mass > 0 ? particle.mass / mass : 1 / static_cast<double>(particles.size()));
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
