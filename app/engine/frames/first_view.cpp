#include "app/engine/frames/first_view.hpp"

#include <algorithm>
#include <utility>

#include "compute/model/parallel.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

bool has_first_view(const Snapshot& input) {
  return is_checkpoint(input) || (input.restart && !input.restart->first_view.landmarks.empty());
}

}  // namespace

std::vector<std::size_t> choose_landmarks(const Snapshot& input) {
  std::vector<std::size_t> all = spread_indices(input.count(), 16384);
  const auto types =
      input.slice().pick(all, [&](std::size_t row) { return input.particles[row].component.type; });
  std::vector<std::size_t> luminous;
  for (std::size_t k = 0; k < all.size(); ++k) {
    if (types[k] != ParticleType::halo) luminous.push_back(all[k]);
  }
  return luminous.empty() ? all : luminous;
}

std::vector<glm::dvec3> first_landmarks(const Snapshot& input) {
  if (has_first_view(input)) return input.restart->first_view.landmarks;
  return input.slice().pick(choose_landmarks(input),
                            [&](std::size_t row) { return input.particles[row].position; });
}

std::vector<double> first_spacings(const Snapshot& input) {
  if (has_first_view(input)) return input.restart->first_view.spacings;
  struct Point {
    std::size_t component;
    glm::dvec3 position;
  };
  using Counts = std::array<std::size_t, component_count>;
  const std::size_t stride = input.count() / 32768 + 1;
  std::vector<Point> own;
  // Each run of rows first counts its particles of each component, and then learns how many came before it.
  std::vector<Counts> runs = map_runs(input.particles.size(), [&](Share run) {
    Counts within{};
    for (std::size_t row = run.first; row < run.end(); ++row)
      ++within[input.particles[row].component.index()];
    return within;
  });
  const Counts counts = input.ranks().in_turn(Counts(), [&](Counts& seen) {
    for (Counts& run : runs) {
      for (std::size_t c = 0; c < component_count; ++c) seen[c] += std::exchange(run[c], seen[c]);
    }
  });
  for (const std::vector<Point>& part : map_runs(input.particles.size(), [&](Share run) {
         Counts& seen = runs[run.first / rows_for_thread];
         std::vector<Point> points;
         for (const Particle& particle : std::span(input.particles).subspan(run.first, run.count)) {
           const std::size_t component = particle.component.index();
           if (seen[component]++ % stride == 0) points.push_back({component, particle.position});
         }
         return points;
       }))
    own.insert(own.end(), part.begin(), part.end());
  std::vector<std::vector<glm::dvec3>> samples(component_count);
  for (const Point& point : input.ranks().gather(own)) samples[point.component].push_back(point.position);
  std::vector<double> spacings;
  spacings.reserve(component_count);
  for (std::size_t c = 0; c < component_count; ++c)
    spacings.push_back(neighbour_spacing(samples[c], counts[c], 0.5));
  return spacings;
}

}  // namespace polyglow
