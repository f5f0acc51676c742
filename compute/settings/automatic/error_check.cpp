#include "compute/settings/automatic/error_check.hpp"

#include <fmt/format.h>

#include <cmath>
#include <glm/geometric.hpp>

#include "compute/model/statistics.hpp"
#include "compute/settings/automatic/watched_groups.hpp"

namespace polyglow {
namespace {

constexpr std::size_t most_tightenings = 6;
/// An automatic run first tightens its steps at this error, and each time nearer to the limit.
constexpr double first_threshold = 0.002;
/// A component's error does not add up, so it may come nearer to the limit. At the usual step its estimate is
/// about 0.003, and twice that while galaxies pass through each other.
constexpr double component_threshold = 0.008;

std::string percent_words(double part) {
  return part < 0.99 ? fmt::format("{:.2g}%", 100 * part) : "100% or more";
}

double spread_of(std::span<const glm::dvec3> values, double fraction = 0.5) {
  return enclosing_radius(values, median(values), fraction);
}

/// A leapfrog step's mean velocity differs from the mean of its ends by h/4 times the change of acceleration,
/// and its velocities err by a third of that. This holds for every force, whether or not it does work.
double shared_step_error(std::span<const WatchedParticle> before, std::span<const WatchedParticle> after,
                         std::span<const std::size_t> group, double time_step, double rounding) {
  std::vector<glm::dvec3> errors;
  std::vector<glm::dvec3> velocities;
  std::vector<glm::dvec3> gains;
  double noise = 0;
  for (const std::size_t k : group) {
    const glm::dvec3 mean = (before[k].velocity + after[k].velocity) / 2.0;
    velocities.push_back(mean);
    gains.push_back(after[k].velocity - before[k].velocity);
    errors.push_back(((after[k].position - before[k].position) / time_step - mean) / 3.0);
    noise = std::max(noise, rounding * (glm::length(after[k].position) / time_step + glm::length(mean)));
  }
  const double excess = std::max(spread_of(errors, 0.75) - noise, 0.0);
  // A component that starts cold is measured by the speeds that it gains in a few steps.
  return 2 * excess / std::max({spread_of(velocities), 4 * spread_of(gains), excess});
}

/// Estimates the same error under block steps, from the particles' own steps and from the dynamical
/// frequency, which is given by how their accelerations differ across the group.
double block_step_error(std::span<const WatchedParticle> particles, std::span<const std::size_t> group,
                        const Parameters& parameters) {
  std::vector<glm::dvec3> positions;
  std::vector<glm::dvec3> accelerations;
  std::vector<double> steps;
  for (const std::size_t k : group) {
    const WatchedParticle& own = particles[k];
    positions.push_back(own.position);
    accelerations.push_back(own.acceleration);
    // Rounding down to a power of two leaves 0.7 of what the criterion allows, on average.
    steps.push_back(std::min(parameters.time_step, std::sqrt(parameters.step_tolerance * own.softening /
                                                             glm::length(accelerations.back()))));
  }
  const double size = spread_of(positions);
  return size > 0 ? spread_of(accelerations) / size * std::pow(quantile(steps, 0.5), 2) / 5 : 0;
}

bool may_tighten(const ErrorRecord& record, const Parameters& parameters) {
  return record.tightenings < most_tightenings &&
         (parameters.adaptive() ? parameters.automatic.step_tolerance : parameters.automatic.time_step);
}

}  // namespace

ErrorCheck::ErrorCheck(const Snapshot& system, const Parameters& parameters)
    : parameters_(parameters), count_(system.count()), massive_(count_massive(system)) {
  mass_ = total_mass(system);
  const ExternalForces& external = parameters.external_forces;
  if (traits_of(parameters.integrator).estimates_error || external.nozzle || !external.obstacles.empty() ||
      parameters.box.periodic())
    return;
  groups_ = choose_watched_groups(system, parameters);
  for (const auto& group : groups_) watched_.insert(watched_.end(), group.begin(), group.end());
  std::ranges::sort(watched_);
  for (auto& group : groups_) {
    for (std::size_t& member : group)
      member = static_cast<std::size_t>(std::ranges::lower_bound(watched_, member) - watched_.begin());
  }
}

void ErrorCheck::note_step(std::span<const WatchedParticle> before, std::span<const WatchedParticle> after,
                           const Parameters& parameters, double rounding, ErrorRecord& record) const {
  record.component_error = 0;
  for (const std::vector<std::size_t>& group : groups_) {
    const double error = parameters.block_steps
                             ? block_step_error(after, group, parameters)
                             : shared_step_error(before, after, group, parameters.time_step, rounding);
    if (!(error > record.component_error)) continue;
    record.component_error = error;
    record.component_particle = watched_[group.front()];
  }
}

bool ErrorCheck::rejects(const ErrorRecord& record, const Parameters& parameters) const {
  return may_tighten(record, parameters) && unresolved_bodies(record).error > error_limit;
}

std::optional<double> ErrorCheck::energy_error(const Totals& first, const Totals& now,
                                               ErrorRecord& record) const {
  const ExternalForces& external = parameters_.external_forces;
  if (!external.conservative() || mass_ == 0) return std::nullopt;
  const auto internal_motion = [&](const Totals& totals) {
    return std::max(totals.kinetic - glm::dot(totals.momentum, totals.momentum) / (2 * mass_), 0.0);
  };
  const auto all_of = [](const Totals& totals) { return totals.kinetic + std::abs(totals.potential); };
  double scale = 0;
  for (const Totals& totals : {first, now}) {
    const double motion = internal_motion(totals);
    if (external.fields.empty() && external.obstacles.empty()) {
      // The second term is the first in equilibrium, and stands in for it when the system is barely bound.
      const double rounding = parameters_.precision == Precision::fp64 ? 1e-12 : 1e-4;
      scale = std::max({scale, std::abs(internal_motion(first) + first.potential),
                        (motion - totals.potential) / 3 + rounding * all_of(totals)});
      continue;
    }
    // The error of the bulk orbit cannot be separated from the internal error, so a small fraction of its
    // energy counts.
    const double part = traits_of(parameters_.integrator).order > 2 ? 1e-3 : 0.1;
    scale = record.energy_scale =
        std::max(record.energy_scale, (massive_ == 1 ? totals.kinetic : motion) + part * all_of(totals));
  }
  // Particles that start inside an obstacle are set on its surface by the first step.
  if (!record.first_energy) record.first_energy = external.obstacles.empty() ? first.energy() : now.energy();
  return scale > 0 ? std::abs(now.energy() - *record.first_energy) / scale : 0;
}

double ErrorCheck::cosmic_energy_error(double time, const Totals& now, ErrorRecord& record) const {
  const double scale_factor = parameters_.box.scale_factor_at(time);
  const double failure = record.cosmic_energy.advance(scale_factor, now);
  // The potential is a small difference of sums over whole boxes, whose errors would swamp a cold one's
  // motion.
  const double least =
      (parameters_.precision == Precision::fp64 ? 1e-9 : 20 * std::max(parameters_.accuracy, 1e-3)) *
      parameters_.gravitational_constant * mass_ * mass_ / parameters_.box.side;
  record.energy_scale = std::max(record.energy_scale, scale_factor * now.kinetic + least);
  return std::abs(failure) / record.energy_scale;
}

ErrorFinding ErrorCheck::unresolved_bodies(const ErrorRecord& record) const {
  ErrorFinding finding{ErrorFinding::Kind::bodies};
  if (parameters_.external_forces.nozzle) return finding;
  // Among many sources, tracers are one more smooth component.
  const bool tracers_count = parameters_.adaptive() || !parameters_.self_gravity || massive_ <= most_bodies;
  const auto exceeded = [&](const UnresolvedSteps::Counts& counts) {
    return counts.massive > massive_ / 100 || (tracers_count && counts.tracers > (count_ - massive_) / 100);
  };
  const UnresolvedSteps& steps = record.unresolved;
  // The devices report only which thresholds a step exceeded, and not its error.
  if (exceeded(steps.coarse)) finding.error = 2 * first_threshold;
  if (exceeded(steps.wrong)) finding.error = 2 * error_limit;
  finding.words =
      fmt::format("a step was too long for the orbit of particle {} of the input{}", steps.first_particle + 1,
                  finding.error > error_limit ? ", and erred by over 1%" : "");
  return finding;
}

ErrorResponse ErrorCheck::respond(std::optional<double> energy_error, const ErrorRecord& record,
                                  const Parameters& parameters) const {
  const bool tightens = may_tighten(record, parameters);
  const double energy = energy_error.value_or(0);
  const std::array findings{
      ErrorFinding{ErrorFinding::Kind::energy, energy,
                   fmt::format("the energy has changed by {} of the system's own", percent_words(energy))},
      ErrorFinding{
          ErrorFinding::Kind::component, record.component_error,
          fmt::format(
              "the step is too long for the component of particle {} of the input, whose energy errs by "
              "about {}",
              record.component_particle + 1, percent_words(record.component_error))},
      unresolved_bodies(record)};
  // The energy error accumulates, so only its growth towards the limit calls for shorter steps. The other two
  // measures describe only the latest steps.
  const double energy_threshold =
      energy > error_limit ? HUGE_VAL
                           : error_limit * (1 - std::pow(1 - first_threshold / error_limit,
                                                         static_cast<double>(record.tightenings + 1)));
  ErrorResponse response;
  for (const ErrorFinding& finding : findings) {
    const double threshold = std::array{energy_threshold, component_threshold, first_threshold}.at(
        static_cast<std::size_t>(finding.kind));
    if (tightens && finding.error > threshold) response.tightens = true;
    // A step of leapfrog gives most of its error back in the next ones, if they are short enough.
    const bool recoverable =
        tightens && finding.kind == ErrorFinding::Kind::component && finding.error < 5 * error_limit;
    if (finding.error > error_limit && !recoverable) response.faults.push_back(finding);
  }
  return response;
}

bool stops_when_wrong(const Parameters& parameters) {
  const Automatic& automatic = parameters.automatic;
  return automatic.integrator && automatic.block_steps && automatic.time_step && automatic.step_tolerance &&
         parameters.accuracy <= Parameters().accuracy &&
         (automatic.solver || !traits_of(parameters.solver).approximate);
}

Parameters tightened(Parameters parameters) {
  constexpr const char* reason = "the run's errors called for it";
  if (parameters.adaptive()) {
    parameters.step_tolerance /= 4;
    parameters.automatic.tolerance_reason = reason;
  }
  // Under a constant acceleration, an adaptive step is the longest one whatever the tolerance is.
  if (parameters.automatic.time_step) {
    parameters.time_step /= 2;
    parameters.automatic.step_reason = reason;
  }
  return parameters;
}

}  // namespace polyglow
