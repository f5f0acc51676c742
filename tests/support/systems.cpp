#include "tests/support/systems.hpp"

#include <glm/geometric.hpp>

#include "compute/model/generators/generators.hpp"
#include "compute/model/physics/reference.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// Returns a relative error. A NaN becomes infinity, because a quantile could otherwise hide it.
double relative(double difference, double size) {
  if (std::isnan(difference)) return std::numeric_limits<double>::infinity();
  return difference == 0 ? 0 : difference / size;
}

}  // namespace

Particles unequal_cluster(std::size_t count) {
  Random random(count);
  return make_unequal_plummer(count, random);
}

Particles two_clusters(std::size_t count, double distance) {
  Random random(count);
  Particles particles = make_unequal_plummer(count / 2, random);
  for (Particle particle : make_unequal_plummer(count - count / 2, random)) {
    particle.id += static_cast<std::int64_t>(count / 2);
    particle.position += distance * glm::dvec3(0.8, -0.6, 0);
    particles.push_back(particle);
  }
  return particles;
}

Particles rescaled(Particles particles, double length, double mass, double speed) {
  for (Particle& particle : particles) {
    particle.position *= length;
    particle.mass *= mass;
    particle.velocity *= speed;
  }
  return particles;
}

ForceErrors force_errors(const Particles& particles, const Parameters& parameters,
                         std::span<const Force> forces, double fraction, std::span<const double> softenings) {
  std::vector<double> accelerations;
  std::vector<double> potentials;
  const std::vector<std::size_t> rows = spread_indices(forces.size(), 2000);
  const std::vector<Force> truths = reference_forces(particles, parameters, rows, softenings);
  for (std::size_t k = 0; k < rows.size(); ++k) {
    const std::size_t i = rows[k];
    const Force& truth = truths[k];
    accelerations.push_back(
        relative(glm::distance(forces[i].acceleration, truth.acceleration), glm::length(truth.acceleration)));
    potentials.push_back(relative(std::abs(forces[i].potential - truth.potential), -truth.potential));
  }
  return {quantile(accelerations, fraction), quantile(potentials, fraction)};
}

}  // namespace polyglow
