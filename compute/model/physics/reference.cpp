#include "compute/model/physics/reference.hpp"

#include <cmath>
#include <glm/geometric.hpp>

#include "compute/model/parallel.hpp"
#include "compute/model/physics/ewald.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/physics/softening.hpp"

namespace polyglow {

Force reference_force(const Particles& particles, std::size_t target, double gravitational_constant,
                      double softening) {
  Force force;
  const glm::dvec3 at = particles[target].position;
  for (std::size_t source = 0; source < particles.size(); ++source) {
    const glm::dvec3 offset = particles[source].position - at;
    const double squared = glm::dot(offset, offset) + softening * softening;
    if (source == target || squared == 0) continue;
    const double inverse = 1 / std::sqrt(squared);
    const double minus_potential = particles[source].mass * inverse;
    force.acceleration += minus_potential * inverse * inverse * offset;
    force.potential -= minus_potential;
  }
  return {force.acceleration * gravitational_constant, force.potential * gravitational_constant};
}

Force reference_force(const Particles& particles, std::size_t target, const Parameters& parameters,
                      std::span<const double> own) {
  const double constant = parameters.gravitational_constant;
  const glm::dvec3 at = particles[target].position;
  Force force = field_force(parameters.external_forces.fields, at, constant);
  if (!parameters.self_gravity) return force;
  const Box& box = parameters.box;
  if (!box.periodic() && parameters.kernel == SofteningKernel::plummer && !softenings_may_vary(parameters)) {
    const Force plain = reference_force(particles, target, constant, parameters.softening);
    return {force.acceleration + plain.acceleration, force.potential + plain.potential};
  }
  const double softening = softening_of(particles, target, own, parameters);
  for (std::size_t source = 0; source < particles.size(); ++source) {
    glm::dvec3 offset = particles[source].position - at;
    if (box.periodic()) {
      offset = box.shortest(offset);
      const Force images = ewald_correction(-offset, box.side);
      force.acceleration += constant * particles[source].mass * images.acceleration;
      force.potential += constant * particles[source].mass * images.potential;
    }
    if (source == target) continue;
    const SoftenedPair law = softened_pair(
        glm::length(offset), std::max(softening, softening_of(particles, source, own, parameters)),
        parameters.kernel);
    force.acceleration += constant * particles[source].mass * law.force_over_distance * offset;
    force.potential -= constant * particles[source].mass * law.minus_potential;
  }
  return force;
}

std::vector<Force> reference_forces(const Particles& particles, const Parameters& parameters,
                                    std::span<const std::size_t> rows, std::span<const double> own) {
  std::vector<Force> forces(rows.size());
  for_each_index(rows.size(), 1,
                 [&](std::size_t k) { forces[k] = reference_force(particles, rows[k], parameters, own); });
  return forces;
}

}  // namespace polyglow
