#include "compute/model/generators/file_body.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

namespace polyglow {

Particle as_one_body(const Snapshot& file) {
  // Tracers alone count equally.
  const double mass = total_mass(file);
  Particle body = file.ranks().in_turn(Particle(), [&](Particle& sum) {
    for (const Particle& particle : file.particles) {
      const double weight = mass > 0 ? particle.mass / mass : 1 / static_cast<double>(file.count());
      sum.position += weight * particle.position;
      sum.velocity += weight * particle.velocity;
    }
  });
  body.mass = mass;
  return body;
}

RadialProfile measured_mass_profile(const Snapshot& file) {
  // Each doubling of the radius has 32 shells, from 2^-100 to 2^100.
  static constexpr double last = 6400;
  const auto place_of = [](double radius) {
    return std::clamp(32 * std::log2(radius) + last / 2, 0.0, last);
  };
  const glm::dvec3 centre = as_one_body(file).position;
  std::vector<double> within = file.ranks().list_in_turn(
      std::vector<double>(static_cast<std::size_t>(last) + 2), [&](std::span<double> masses) {
        for (const Particle& particle : file.particles)
          masses[static_cast<std::size_t>(std::ceil(place_of(glm::distance(particle.position, centre))))] +=
              particle.mass;
      });
  std::partial_sum(within.begin(), within.end(), within.begin());
  return [within = std::move(within), place_of](double radius) {
    const double place = place_of(radius);
    const auto shell = static_cast<std::size_t>(place);
    return within.back() > 0
               ? std::lerp(within[shell], within[shell + 1], place - std::floor(place)) / within.back()
               : 1;
  };
}

}  // namespace polyglow
