#include "compute/settings/automatic/softening_choice.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "compute/model/parallel.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/settings/survey/time_scales.hpp"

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
  const std::string_view words = describe_nature(largest_of_points->nature);
  return smooth > 0 ? fmt::format("{}; {}: {} of the particles", samples, words, points)
                    : fmt::format("the particles are {}", words);
}

/// Returns the particle whose gravity a point mass or a tracer must feel with no further softening.
std::optional<std::uint32_t> primary_of(const Survey& survey, std::size_t index) {
  const Particles& particles = survey.particles();
  const auto partner = survey.tree().partner(point_of(particles, index));
  if (!partner) return std::nullopt;
  const FoundComponent& component = survey.component_of(index);
  const bool passing =
      component.nature == Nature::orbiting && particles[partner->index].mass < 16 * particles[index].mass;
  return passing ? component.central_body : partner->index;
}

void adopt_softenings(std::vector<double> lengths, Parameters& parameters) {
  const auto [least, most] = std::ranges::minmax(lengths);
  parameters.softening = least;
  const Slice slice(lengths.size());
  parameters.chosen_softenings = least < most ? SharedList(std::move(lengths), slice) : SharedList();
}

}  // namespace

void choose_softenings(const Survey& survey, std::span<const double> own, Parameters& parameters) {
  const Particles& particles = survey.particles();
  const auto plain = [&](std::size_t index) {
    return given_softening(particles, index, own, parameters).value_or(survey.component_of(index).softening);
  };
  std::vector<double> lengths(particles.size());
  for_each_index(particles.size(), 4096, [&](std::size_t i) {
    lengths[i] = plain(i);
    const FoundComponent& component = survey.component_of(i);
    const bool borrows = component.nature == Nature::tracers ||
                         (component.point_masses() && component.count <= few_in_species);
    if (!borrows || given_softening(particles, i, own, parameters)) return;
    if (const auto primary = primary_of(survey, i)) lengths[i] = std::max(lengths[i], plain(*primary));
  });
  std::string& reason = parameters.automatic.softening_reason;
  reason = softening_reason(survey, own, parameters);
  if (std::ranges::any_of(survey.components(), [](const FoundComponent& component) {
        return component.point_masses() && component.softening > 0;
      }))
    reason += "; they start cold, and a tiny softening keeps them from colliding";
  adopt_softenings(std::move(lengths), parameters);
}

void soften_point_masses(const Survey& survey, std::span<const double> own, Parameters& parameters) {
  const Particles& particles = survey.particles();
  const auto is_open = [&](std::size_t index) {
    return survey.component_of(index).nature != Nature::samples &&
           softening_of(particles, index, own, parameters) == 0 &&
           !given_softening(particles, index, own, parameters);
  };
  std::vector<double> lengths(particles.size());
  std::vector<std::optional<std::uint32_t>> primaries(particles.size());
  for_each_index(particles.size(), 4096, [&](std::size_t i) {
    lengths[i] = softening_of(particles, i, own, parameters);
    if (is_open(i)) primaries[i] = primary_of(survey, i);
    if (!primaries[i]) return;
    const double approach =
        expected_approach(particles[i], particles[*primaries[i]], parameters.gravitational_constant);
    // Powers of two keep the number of different softenings small.
    lengths[i] = std::ldexp(1.0, std::ilogb(approach / 50));
  });
  if (std::ranges::none_of(primaries, &std::optional<std::uint32_t>::has_value)) return;
  // A pair has the larger of its softenings, so a central body takes the least that any of its orbiters
  // needs.
  const std::vector<double> needed = lengths;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    if (!primaries[i] || !is_open(*primaries[i])) continue;
    double& length = lengths[*primaries[i]];
    length = length > 0 ? std::min(length, needed[i]) : needed[i];
  }
  Automatic& automatic = parameters.automatic;
  if (std::exchange(automatic.inputs_softening, false) || automatic.softening_reason.empty())
    automatic.softening_reason = "there are point masses";
  automatic.softening_reason += "; leapfrog softens them by a fiftieth of their closest approach";
  adopt_softenings(std::move(lengths), parameters);
}

}  // namespace polyglow
