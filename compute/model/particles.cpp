#include "compute/model/particles.hpp"

#include <algorithm>

#include "compute/model/parallel.hpp"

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
  return count_rows_where(particles.size(), [&](std::size_t row) { return particles[row].mass > 0; });
}

void recentre(std::span<Particle> particles, Communicator& ranks) {
  struct Sums {
    double mass = 0;
    glm::dvec3 moment{0};
    glm::dvec3 momentum{0};
  };
  const Sums all = ranks.in_turn(Sums(), [&](Sums& so_far) {
    // A copy can stay in registers.
    Sums sums = so_far;
    for (const Particle& particle : particles) {
      sums = {sums.mass + particle.mass, sums.moment + particle.mass * particle.position,
              sums.momentum + particle.mass * particle.velocity};
    }
    so_far = sums;
  });
  if (all.mass == 0) return;
  for_each_row(particles.size(),
               [&, centre = all.moment / all.mass, drift = all.momentum / all.mass](std::size_t row) {
                 particles[row].position -= centre;
                 particles[row].velocity -= drift;
               });
}

}  // namespace polyglow
