#include "compute/model/particles.hpp"

namespace polyglow {

void recentre(Particles& particles) {
  double mass = 0;
  glm::dvec3 moment{0};
  glm::dvec3 momentum{0};
  for (const Particle& particle : particles) {
    mass += particle.mass;
    moment += particle.mass * particle.position;
    momentum += particle.mass * particle.velocity;
  }
  if (mass == 0) return;
  for (Particle& particle : particles) {
    particle.position -= moment / mass;
    particle.velocity -= momentum / mass;
  }
}

}  // namespace polyglow
