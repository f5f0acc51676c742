#include "compute/settings/survey/found_component.hpp"

#include <cmath>

#include "compute/model/parameters.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {

bool FoundComponent::collapses(double gravitational_constant) const {
  // In equilibrium, the left side is 0.4 times the product on the right.
  return count > few_in_species / 2 && speed * speed * size < 0.15 * gravitational_constant * mass;
}

void FoundComponent::measure(const Snapshot& system) {
  const auto spread = [&](glm::dvec3 Particle::*member) {
    const std::vector<glm::dvec3> values =
        system.slice().pick(probes, [&](std::size_t row) { return system.particles[row].*member; });
    return enclosing_radius(values, median(values), 0.5);
  };
  size = spread(&Particle::position);
  speed = spread(&Particle::velocity);
}

std::string_view describe_nature(Nature nature) {
  constexpr std::array<std::string_view, 7> descriptions{"samples of a smooth system",
                                                         "tracers",
                                                         "point masses, too few to stand for a smooth system",
                                                         "point masses with the masses of stars",
                                                         "point masses with a stellar mass function",
                                                         "point masses with binaries among them",
                                                         "point masses that orbit a far heavier body"};
  return descriptions.at(static_cast<std::size_t>(nature));
}

double fade_in(std::size_t count, double from, double to) {
  return std::pow(std::clamp(std::log(static_cast<double>(count) / from) / std::log(to / from), 0.0, 1.0), 2);
}

double round_softening(double length) {
  if (!std::isnormal(length)) return 0;
  const double decade = std::pow(10, std::floor(std::log10(length)));
  constexpr std::array steps{1.0, 1.5, 2.0, 3.0, 5.0, 7.0, 10.0};
  return round_to_two_digits(decade * std::ranges::min(steps, {}, [&](double step) {
                               return std::abs(std::log(step * decade / length));
                             }));
}

}  // namespace polyglow
