#include "app/engine/frames/first_view.hpp"

#include <algorithm>

#include "compute/model/run/restart.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

std::vector<std::size_t> choose_landmarks(const Particles& particles) {
  std::vector<std::size_t> all = spread_indices(particles.size(), 16384);
  std::vector<std::size_t> luminous = all;
  std::erase_if(luminous, [&](std::size_t i) { return particles[i].component.type == ParticleType::halo; });
  return luminous.empty() ? all : luminous;
}

std::vector<glm::dvec3> first_landmarks(const Snapshot& input) {
  if (is_checkpoint(input)) return input.restart->first_view.landmarks;
  std::vector<glm::dvec3> points;
  for (const std::size_t i : choose_landmarks(input.particles)) points.push_back(input.particles[i].position);
  return points;
}

std::vector<double> first_spacings(const Snapshot& input) {
  if (is_checkpoint(input)) return input.restart->first_view.spacings;
  const std::size_t stride = input.particles.size() / 32768 + 1;
  std::vector<std::size_t> counts(component_count);
  std::vector<std::vector<glm::dvec3>> samples(component_count);
  for (const Particle& particle : input.particles) {
    const std::size_t component = particle.component.index();
    if (counts[component]++ % stride == 0) samples[component].push_back(particle.position);
  }
  std::vector<double> spacings;
  spacings.reserve(component_count);
  for (std::size_t c = 0; c < component_count; ++c)
    spacings.push_back(neighbour_spacing(samples[c], counts[c], 0.5));
  return spacings;
}

}  // namespace polyglow
