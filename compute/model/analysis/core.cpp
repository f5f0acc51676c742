#include "compute/model/analysis/core.hpp"

#include <cmath>
#include <glm/geometric.hpp>

#include "compute/model/neighbours.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// So few particles have no density to speak of.
constexpr std::size_t fewest_with_density = 65;

Particle weighted_mean(std::span<const Particle> particles) {
  Particle sum;
  for (const Particle& own : particles) {
    sum.mass += own.mass;
    sum.position += own.mass * own.position;
    sum.velocity += own.mass * own.velocity;
  }
  return sum.mass > 0 ? Particle{.position = sum.position / sum.mass, .velocity = sum.velocity / sum.mass}
                      : particles.front();
}

double part_way(const std::vector<double>& rising, double fraction) {
  return rising[static_cast<std::size_t>(fraction * static_cast<double>(rising.size() - 1))];
}

/// Returns the densest particle near the other core if it has an eighth of the peak density, which is that of
/// the spacing `least`. Otherwise it returns the densest of all.
std::size_t densest_particle(const Particles& sample, std::span<const double> spacings, double least,
                             const Core* other) {
  const auto densest = static_cast<std::size_t>(std::ranges::min_element(spacings) - spacings.begin());
  if (other == nullptr) return densest;
  std::optional<std::size_t> near;
  for (std::size_t k = 0; k < sample.size(); ++k) {
    if (spacings[k] < (near ? spacings[*near] : 2 * least) &&
        glm::distance(sample[k].position, other->centre) < part_way(other->radii, 0.25))
      near = k;
  }
  return near.value_or(densest);
}

Particle density_peak(Particles sample, const Core* other) {
  if (sample.size() < fewest_with_density) return weighted_mean(sample);
  const double size = glm::distance(weighted_mean(sample).position, sample.front().position);
  const std::vector<float> found = local_spacings(sample, size > 0 ? size : 1);
  const std::vector<double> spacings(found.begin(), found.end());
  // Chance alone makes the densest fiftieth about twice as dense as the median.
  if (!(std::pow(quantile(spacings, 0.5) / quantile(spacings, 0.02), 3) > 4)) return weighted_mean(sample);

  // No single particle may outweigh its neighbours, even if some coincide.
  const double least =
      std::max(quantile(spacings, 16 / static_cast<double>(sample.size())), 1e-6 * quantile(spacings, 0.5));
  for (std::size_t k = 0; k < sample.size(); ++k)
    sample[k].mass *= std::pow(least / std::max(spacings[k], least), 3);
  Particle peak = sample[densest_particle(sample, spacings, least, other)];
  const std::span nearest = std::span(sample).first(std::max<std::size_t>(sample.size() / 4, 32));
  for (int round = 0; round < 24; ++round) {
    std::ranges::nth_element(sample, sample.begin() + std::ssize(nearest), {}, [&](const Particle& own) {
      return glm::dot(own.position - peak.position, own.position - peak.position);
    });
    peak = weighted_mean(nearest);
  }
  return peak;
}

}  // namespace

bool Core::coincides_with(const Core& other) const {
  // A black hole or a few bodies have no size of their own to go by.
  const auto half_median = [](const std::vector<double>& rising) {
    return rising.size() < fewest_with_density ? HUGE_VAL : part_way(rising, 0.5) / 2;
  };
  return glm::distance(centre, other.centre) <= std::min(half_median(radii), half_median(other.radii)) &&
         glm::distance(velocity, other.velocity) <= std::min(half_median(speeds), half_median(other.speeds));
}

std::vector<double> Core::shell_edges(std::size_t bins) const {
  const double outer = part_way(radii, 0.998);
  const double inner = std::max(radii[std::min<std::size_t>(30, radii.size() / 10)], 1e-6 * outer);
  std::vector<double> edges;
  for (std::size_t k = 0; bins > 0 && inner < outer && k <= bins; ++k)
    edges.push_back(inner * std::pow(outer / inner, static_cast<double>(k) / static_cast<double>(bins)));
  return edges;
}

Core find_core(Particles sample, const Core* other) {
  if (count_massive(sample) == 0) {
    for (Particle& tracer : sample) tracer.mass = 1;
  }
  const Particle peak = density_peak(sample, other);
  Core core{peak.position, peak.velocity};
  std::vector<glm::dvec3> positions;
  for (const Particle& own : sample) {
    positions.push_back(own.position);
    core.radii.push_back(glm::distance(own.position, core.centre));
    core.speeds.push_back(glm::distance(own.velocity, core.velocity));
  }
  std::ranges::sort(core.radii);
  std::ranges::sort(core.speeds);
  // A long tail of a few particles must not count, so the middle is the median.
  core.off_centre = sample.size() >= fewest_with_density &&
                    glm::distance(core.centre, median(positions)) > part_way(core.radii, 0.25);
  const double reach = part_way(core.radii, sample.size() < fewest_with_density ? 1 : 0.9);
  glm::dvec3 spin{0};
  for (const Particle& own : sample) {
    if (glm::distance(own.position, core.centre) <= reach)
      spin += own.mass * glm::cross(own.position - core.centre, own.velocity - core.velocity);
  }
  if (std::isnormal(glm::length(spin))) core.axis = glm::normalize(spin);
  return core;
}

}  // namespace polyglow
