#include "compute/model/particles.hpp"

#include <algorithm>

namespace polyglow {

std::optional<ParticleType> type_named(std::string_view name) {
  if (name == "dm" || name == "dark" || name == "dark matter" || name == "dark_matter")
    return ParticleType::halo;
  if (name == "stars") return ParticleType::star;
  const auto* found = std::find(type_names.begin(), type_names.end(), name);
  if (found == type_names.end()) return std::nullopt;
  return static_cast<ParticleType>(found - type_names.begin());
}

bool has_components(const Particles& particles) {
  return std::any_of(particles.begin(), particles.end(),
                     [](const Particle& particle) { return particle.component != Component(); });
}

std::size_t count_massive(const Particles& particles) {
  return static_cast<std::size_t>(
      std::ranges::count_if(particles, [](const Particle& particle) { return particle.mass > 0; }));
}

void recentre(Particles& particles, Communicator& ranks) {
  struct Sums {
    double mass = 0;
    glm::dvec3 moment{0};
    glm::dvec3 momentum{0};
  };
  const auto [mass, moment, momentum] = ranks.in_turn(Sums(), [&](Sums& sums) {
    for (const Particle& particle : particles) {
      sums = {sums.mass + particle.mass, sums.moment + particle.mass * particle.position,
              sums.momentum + particle.mass * particle.velocity};
    }
  });
  if (mass == 0) return;
  for (Particle& particle : particles) {
    particle.position -= moment / mass;
    particle.velocity -= momentum / mass;
  }
}

}  // namespace polyglow
