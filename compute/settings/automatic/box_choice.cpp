#include "compute/settings/automatic/box_choice.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "compute/model/physics/softening.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr double spacings_per_softening = 30;
/// Linear growth errs by about a twelfth of the square of this step, for each factor of e in the scale
/// factor.
constexpr double comoving_step = 0.025;

Particles sample_of(const Snapshot& system) {
  return pick_particles(system, spread_indices(system.count(), 65536));
}

/// Returns the median mass of the dark matter, or else of all that has mass. In a zoom, that is the mass of
/// the finest particles.
double typical_mass(const Snapshot& system) {
  const Particles sample = sample_of(system);
  for (const bool dark : {true, false}) {
    std::vector<double> masses;
    for (const Particle& particle : sample) {
      if (particle.mass > 0 && (!dark || particle.component.type == ParticleType::halo))
        masses.push_back(particle.mass);
    }
    if (!masses.empty()) return quantile(std::move(masses), 0.5);
  }
  return total_mass(system);
}

/// In a box that does not expand, a step is a small part of the time of collapse, and of the time of
/// crossing.
double static_step(const Snapshot& system, const Parameters& parameters) {
  const double side = parameters.box.side;
  std::vector<double> speeds;
  for (const Particle& particle : sample_of(system)) speeds.push_back(glm::length(particle.velocity));
  const double collapse = std::sqrt(4 * std::numbers::pi * parameters.gravitational_constant *
                                    total_mass(system) / std::pow(side, 3));
  const double rate = std::max(collapse, quantile(std::move(speeds), 0.99) / side);
  return rate > 0 ? round_to_two_digits(comoving_step / rate) : 1;
}

}  // namespace

void choose_box_softenings(const Snapshot& system, Parameters& parameters) {
  const double typical = typical_mass(system);
  const double part = typical > 0 ? typical / total_mass(system) : 1;
  parameters.softening = round_to_two_digits(parameters.box.side * std::cbrt(part) / spacings_per_softening);
  parameters.automatic.softening_reason = "a thirtieth of the mean spacing of particles of that mass";
  // The tree is quickest with few softenings, so they go in factors of two.
  const auto doublings = [&](const Particle& particle) {
    return particle.mass > 4 * typical ? std::round(std::log2(particle.mass / typical) / 3) : 0;
  };
  if (!any_particle(system, [&](const Particle& particle) { return doublings(particle) > 0; })) return;
  std::vector<double> softenings(system.particles.size());
  std::ranges::transform(system.particles, softenings.begin(), [&](const Particle& particle) {
    return parameters.softening * std::exp2(doublings(particle));
  });
  parameters.chosen_softenings = SharedList(std::move(softenings), system.slice());
}

void choose_box_steps(const Snapshot& system, Parameters& parameters) {
  Automatic& automatic = parameters.automatic;
  const bool softened = softening_range(system, parameters).least > 0;
  if (automatic.block_steps) parameters.block_steps = softened;
  automatic.scheme_reason = parameters.block_steps ? "haloes need far shorter steps than voids do"
                            : softened             ? "that was asked for"
                                                   : "block steps need a softening";
  automatic.tolerance_reason = "the usual one";
  if (!automatic.time_step) return;
  parameters.time_step = parameters.box.comoving() ? comoving_step : static_step(system, parameters);
  automatic.step_reason = parameters.box.comoving()
                              ? "in the logarithm of the scale factor, it keeps linear growth within 0.1%"
                              : "a fortieth of the time in which the box collapses or is crossed";
  if (parameters.block_steps) return;
  // One step must then serve the haloes too.
  parameters.time_step /= 8;
  automatic.step_reason = "an eighth of the longest block step";
}

bool box_needs_doubles(const Snapshot& system, const Parameters& parameters) {
  if (!parameters.box.expansion) return false;
  const Expansion& expansion = *parameters.box.expansion;
  const Particles sample = sample_of(system);
  double squares = 0;
  for (const Particle& particle : sample) squares += glm::dot(particle.velocity, particle.velocity);
  // In linear theory the velocities give the displacements, and a displacement of one side gives an
  // acceleration of 4 pi GM/L^2.
  const double a = system.time;
  const double speed = peculiar_factor(system, a) * std::sqrt(squares / static_cast<double>(sample.size()));
  const double displacement = speed / (a * expansion.rate(a) * expansion.growth_rate(a));
  const double acceleration = 4 * std::numbers::pi * displacement / parameters.box.side;
  // The long sums of the direct solver round more than the tree's do.
  return acceleration * parameters.accuracy < 2 * rounding_of_pull;
}

}  // namespace polyglow
