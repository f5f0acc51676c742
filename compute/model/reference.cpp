#include "compute/model/reference.hpp"

#include <cmath>
#include <glm/geometric.hpp>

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
    const double depth = particles[source].mass * inverse;
    force.acceleration += depth * inverse * inverse * offset;
    force.potential -= depth;
  }
  return {force.acceleration * gravitational_constant, force.potential * gravitational_constant};
}

}  // namespace polyglow
