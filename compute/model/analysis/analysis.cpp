#include "compute/model/analysis/analysis.hpp"

#include <fmt/format.h>
#include <cmath>
#include <utility>

#include "compute/model/analysis/orbital_elements.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {

void AnalysisRequest::check() const {
  if (bins > most_bins)
    throw InputError(fmt::format("{} must be at most {}", option_name("bins"), most_bins));
  const bool rising =
      std::ranges::adjacent_find(edges, [](double a, double b) { return !(a < b); }) == edges.end();
  if (!edges.empty() && (edges.size() < 2 || edges.size() > most_bins + 1 || !rising || edges.front() < 0 ||
                         !std::isfinite(edges.back())))
    throw InputError(
        fmt::format("{} must be from 2 to {} rising radii", option_name("edges"), most_bins + 1));
}

std::string ComponentAnalysis::name() const {
  return fmt::format("{}{}", type_names.at(label.index() % type_count), label.group + 1);
}

Analysis outline_analysis(const Snapshot& input) {
  using Counts = std::array<std::size_t, component_count>;
  Counts own{};
  for (const Particle& particle : input.particles) ++own[particle.component.index()];
  const Counts counts = input.ranks().in_turn(
      Counts(), [&](Counts& all) { std::ranges::transform(all, own, all.begin(), std::plus()); });
  Analysis outline;
  for (std::size_t index = 0; index < component_count; ++index) {
    const Component label{static_cast<ParticleType>(index % type_count),
                          static_cast<std::uint8_t>(index / type_count)};
    if (counts[index] > 0) outline.components.push_back({label, counts[index]});
  }
  const std::vector<std::size_t> bodies = bodies_with_orbits(input);
  outline.orbits = find_orbits(bodies, pick_particles(input, bodies), input.gravitational_constant);
  return outline;
}

std::vector<std::size_t> spread_over(const Snapshot& input, const ComponentAnalysis& component,
                                     std::size_t limit) {
  const std::size_t stride = (component.count + limit - 1) / limit;
  const auto belongs = [index = component.label.index()](const Particle& particle) {
    return particle.component.index() == index;
  };
  const auto own = static_cast<std::size_t>(std::ranges::count_if(input.particles, belongs));
  std::size_t seen = 0;
  input.ranks().in_turn(std::size_t{0},
                        [&](std::size_t& before) { seen = std::exchange(before, before + own); });
  std::vector<std::size_t> indices;
  const std::size_t first = input.first();
  for (std::size_t row = 0; row < input.particles.size(); ++row) {
    if (belongs(input.particles[row]) && seen++ % stride == 0) indices.push_back(first + row);
  }
  return input.ranks().gather(indices);
}

}  // namespace polyglow
