#include "compute/model/analysis/box_analysis.hpp"

#include <algorithm>

namespace polyglow {

BoxAnalysis analyse_box(const Snapshot& snapshot) {
  const Box box = extent_of_box(snapshot);
  const Particles& particles = snapshot.particles;
  BoxAnalysis analysis{
      .side = box.side, .matter = power_spectrum(particles, box), .haloes = find_haloes(particles, box)};
  if (snapshot.cosmology) analysis.redshift = 1 / snapshot.time - 1;
  if (std::ranges::any_of(particles,
                          [](const Particle& own) { return own.component.type != ParticleType::halo; }))
    analysis.dark_matter = power_spectrum(particles, box, ParticleType::halo);
  return analysis;
}

}  // namespace polyglow
