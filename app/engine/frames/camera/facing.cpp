#include "app/engine/frames/camera/facing.hpp"

#include "compute/model/physics/diagnostics.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

glm::dquat facing(const Particles& sample) {
  std::vector<glm::dvec3> points = polyglow::sample({sample}, &Particle::position, sample.size());
  const glm::dvec3 centre = median(points);
  const double radius = enclosing_radius(points, centre, 0.9);
  Particles inner = sample;
  std::erase_if(inner,
                [&](const Particle& particle) { return glm::distance(particle.position, centre) > radius; });
  recentre(inner);
  return face_on(polyglow::sample({inner}, &Particle::position, inner.size()),
                 bulk_of(inner).angular_momentum);
}

}  // namespace polyglow
