#include "compute/settings/softening_choice.hpp"

#include <fmt/format.h>

#include <cmath>

#include "compute/model/parallel.hpp"
#include "compute/model/softening.hpp"
#include "compute/settings/time_scales.hpp"

namespace polyglow {
namespace {

std::string softening_reason(const Survey& survey, std::span<const double> own,
                             const Parameters& parameters) {
  const FoundComponent* largest_of_points = nullptr;
  std::size_t points = 0;
  std::size_t smooth = 0;
  bool given = false;
  for (const FoundComponent& component : survey.components()) {
    if (given_softening(survey.particles(), component.probes.front(), own, parameters)) {
      given = true;
      ++smooth;
      continue;
    }
    if (component.nature == Nature::samples) ++smooth;
    if (!component.point_masses()) continue;
    points += component.count;
    if (largest_of_points == nullptr || component.count > largest_of_points->count)
      largest_of_points = &component;
  }
  const char* samples = given ? "each smooth component has the one given, or one from its own spacing"
                              : "each smooth component has one from its own spacing";
  if (largest_of_points == nullptr) return smooth > 0 ? samples : "tracers need none of their own";
  const std::string_view words = nature_words(largest_of_points->nature);
  return smooth > 0 ? fmt::format("{}; {}: {} of the particles", samples, words, points)
                    : fmt::format("the particles are {}", words);
}

/// The particle whose pull a point mass or a tracer must feel in full.
std::optional<std::size_t> primary_of(const Survey& survey, std::size_t index) {
  const Particles& particles = survey.particles();
  const auto partner = survey.tree().partner(point_of(particles, index));
  if (!partner) return std::nullopt;
  const FoundComponent& component = survey.component_of(index);
  const bool passing =
      component.nature == Nature::orbiting && particles[partner->index].mass < 16 * particles[index].mass;
  return passing ? component.central_body : partner->index;
}

}  // namespace

void choose_softenings(const Survey& survey, std::span<const double> own, bool all_softened,
                       Parameters& parameters) {
  const Particles& particles = survey.particles();
  const auto plain = [&](std::size_t index) {
    return given_softening(particles, index, own, parameters).value_or(survey.component_of(index).softening);
  };
  std::vector<double> lengths(particles.size());
  std::vector<double> needed(particles.size());
  for_each_index(particles.size(), 4096, [&](std::size_t i) {
    lengths[i] = plain(i);
    if (survey.component_of(i).nature == Nature::samples || given_softening(particles, i, own, parameters))
      return;
    const auto primary = primary_of(survey, i);
    if (!primary) return;
    const double approach =
        expected_approach(particles[i], particles[*primary], parameters.gravitational_constant);
    const FoundComponent& component = survey.component_of(i);
    if (component.nature == Nature::tracers || component.count <= few_in_species)
      lengths[i] = std::max(lengths[i], plain(*primary));
    // Powers of two keep the number of different softenings small.
    if (all_softened && lengths[i] == 0) needed[i] = lengths[i] = std::ldexp(1.0, std::ilogb(approach / 50));
  });
  // A pair has the larger of its softenings, so a central body takes the least that any of its orbiters
  // needs.
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (needed[i] == 0) continue;
    const std::size_t partner = primary_of(survey, i).value();
    if (survey.component_of(partner).nature != Nature::samples &&
        !given_softening(particles, partner, own, parameters))
      lengths[partner] = lengths[partner] > 0 ? std::min(lengths[partner], needed[i]) : needed[i];
  }
  const auto [least, most] = std::ranges::minmax(lengths);
  parameters.automatic.softening_reason = softening_reason(survey, own, parameters);
  if (std::ranges::any_of(survey.components(), [](const FoundComponent& component) {
        return component.point_masses() && component.softening > 0;
      }))
    parameters.automatic.softening_reason +=
        "; they start cold, and a tiny softening keeps them from colliding";
  if (std::ranges::max(needed) > 0)
    parameters.automatic.softening_reason +=
        "; leapfrog softens them by a fiftieth of their closest approach";
  parameters.softening = least;
  parameters.chosen_softenings = least < most ? SharedList(std::move(lengths)) : SharedList();
}

}  // namespace polyglow
