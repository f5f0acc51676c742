#include "compute/settings/automatic/step_choice.hpp"

#include <algorithm>
#include <cmath>

#include "compute/model/physics/softening.hpp"
#include "compute/settings/automatic/softening_choice.hpp"
#include "compute/settings/survey/time_scales.hpp"

namespace polyglow {
namespace {

/// Hermite sums every pair, which beyond this many samples of a smooth system costs far more than the tree.
constexpr std::size_t most_samples_for_hermite = 4096;
/// Up to this many bodies cost so little that they are integrated almost to the rounding error.
constexpr std::size_t most_exact_bodies = 16;
/// Up to this many pairs, kernel launches take most of a substep's time, so double precision costs nothing.
constexpr std::size_t most_pairs_in_double = std::size_t{256} * 256;
/// In a large system, the longest block step is at least this many times what a shared step would be.
constexpr double shared_steps_in_longest = 16;

/// The survey's components, with their time scales.
class Dynamics {
 public:
  Dynamics(const Survey& survey, const Parameters& parameters, std::span<const double> own)
      : components_(survey.components()),
        scales_(find_time_scales(survey, parameters, own)),
        count_(survey.system().count()),
        constant_(parameters.self_gravity ? parameters.gravitational_constant : 0),
        has_central_body_(constant_ == 0 || 4 * survey.tree().heaviest() > survey.tree().mass()) {}

  /// Whether one encounter can change a particle's energy by a large fraction.
  [[nodiscard]] bool has_encounters() const {
    double mass = 0;
    double binding = 0;
    for (std::size_t k = 0; k < scales_.size(); ++k) {
      mass += components_[k].mass;
      binding += components_[k].mass * scales_[k].depth;
    }
    return std::ranges::any_of(
        scales_, [&](const TimeScales& own) { return own.encounter_depth * mass > 0.2 * binding; });
  }

  [[nodiscard]] bool collapses() const {
    return std::ranges::any_of(components_,
                               [&](const FoundComponent& own) { return own.collapses(constant_); });
  }

  [[nodiscard]] std::size_t samples() const {
    std::size_t count = 0;
    for (const FoundComponent& own : components_)
      count += own.nature == Nature::samples || own.marked_as_samples ? own.count : 0;
    return count;
  }

  /// Whether any particles repeat nearly the same orbit many times, so that errors add up.
  [[nodiscard]] bool has_regular_orbits() const {
    return count_ <= most_exact_bodies || has_central_body_ ||
           std::ranges::any_of(components_, [](const FoundComponent& own) {
             return own.nature == Nature::orbiting || own.nature == Nature::tracers;
           });
  }

  [[nodiscard]] double least(double TimeScales::*time) const {
    return std::ranges::min(scales_, {}, time).*time;
  }

  /// Returns a quantile of one time scale over the particles, each of which counts with its component's
  /// value.
  [[nodiscard]] double quantile_of(double TimeScales::*time, double fraction) const {
    std::vector<std::pair<double, std::size_t>> times;
    times.reserve(scales_.size());
    for (std::size_t k = 0; k < scales_.size(); ++k)
      times.emplace_back(scales_[k].*time, components_[k].count);
    std::ranges::sort(times);
    std::size_t below = 0;
    for (const auto& [own, count] : times) {
      below += count;
      if (static_cast<double>(below) > fraction * static_cast<double>(count_) && std::isfinite(own))
        return own;
    }
    return least(time);
  }

  /// Returns the number of steps that the particles need, as a fraction of those that a shared step gives
  /// them.
  [[nodiscard]] double needed_fraction() const {
    double rate = 0;
    for (std::size_t k = 0; k < scales_.size(); ++k)
      rate += scales_[k].step_rate * static_cast<double>(components_[k].count);
    return rate > 0 ? rate * least(&TimeScales::step) / static_cast<double>(count_) : 1;
  }

 private:
  const std::vector<FoundComponent>& components_;
  std::vector<TimeScales> scales_;
  std::size_t count_;
  double constant_;
  bool has_central_body_;  ///< It is also true if there is no self-gravity.
};

/// Returns why each particle should have steps of its own, or an empty string if one step serves all.
std::string_view reason_to_adapt(const Dynamics& dynamics, const Parameters& parameters) {
  if (dynamics.has_encounters()) return "bodies may meet closely";
  if (dynamics.collapses()) return "a component is cold, and will collapse";
  if (dynamics.needed_fraction() < 1.0 / 6) return "a few particles need far shorter steps than the rest";
  return parameters.automatic.step_tolerance ? "" : "a step tolerance is given";
}

/// Sets the integrator and whether there are block steps. Block steps may still be ruled out later by a
/// softening of 0.
void choose_scheme(const Dynamics& dynamics, const Snapshot& system, Parameters& parameters) {
  Automatic& automatic = parameters.automatic;
  const ExternalForces& external = parameters.external_forces;
  const bool self_gravitating = parameters.self_gravity && count_massive(system) > 0 && system.count() > 1;
  // If only fields and the user's force act, each particle follows an independent orbit.
  const bool orbits = !self_gravitating && (!external.fields.empty() || external.force);
  const bool may_be_hermite =
      automatic.integrator && automatic.block_steps && !external.nozzle && traits_of(parameters.solver).jerks;
  if (may_be_hermite &&
      (orbits || (dynamics.has_encounters() && dynamics.samples() <= most_samples_for_hermite))) {
    parameters.integrator = IntegratorKind::hermite;
    automatic.scheme_reason = orbits ? "it follows each orbit with steps of its own"
                                     : "bodies may meet closely, and it follows them with steps of their own";
    return;
  }
  const std::string_view reason = self_gravitating ? reason_to_adapt(dynamics, parameters) : "";
  automatic.scheme_reason = reason.empty() ? "all particles need about the same step" : reason;
  if (automatic.block_steps) {
    parameters.block_steps = !reason.empty();
  } else {
    automatic.scheme_reason = "the kind of step is given";
  }
}

void choose_time_step(const Dynamics& dynamics, std::size_t count, Parameters& parameters) {
  double step = dynamics.least(&TimeScales::step);
  std::string& reason = parameters.automatic.step_reason;
  if (parameters.integrator == IntegratorKind::hermite) {
    // The longest step is kept short for a few bodies, whose trails get at most one point a step, and with
    // obstacles, since the step criterion cannot foresee a bounce. It is also bounded by the fastest orbit,
    // because a step can be halved only 30 times.
    const double radians = std::clamp(static_cast<double>(count) / 1024, 0.06,
                                      parameters.external_forces.obstacles.empty() ? 0.5 : 0.06);
    step = std::min(radians * dynamics.quantile_of(&TimeScales::orbit, 0.25),
                    0x1p14 * dynamics.least(&TimeScales::fastest_orbit));
    reason = "it is a small part of most particles' orbits";
  } else if (parameters.block_steps && dynamics.collapses()) {
    step = std::min(dynamics.quantile_of(&TimeScales::step, 0.5), 0x1p14 * step);
    reason = "it is a small part of the time of the collapse";
  } else if (parameters.block_steps) {
    step = std::max(step * std::clamp(static_cast<double>(count) / 32, 2.0, shared_steps_in_longest),
                    std::min(dynamics.quantile_of(&TimeScales::step, 0.5), 0x1p14 * step));
    reason = "the slowest particles need no shorter one";
  } else {
    // A cold system shrinks several times over, and its accelerations grow as it does.
    if (dynamics.collapses()) step /= 8;
    reason = "it resolves the strongest pulls in the fastest component";
  }
  if (!std::isnormal(step)) reason = "nothing sets a time scale";
  parameters.time_step = std::isnormal(step) ? round_to_two_digits(step) : 1;
}

void choose_tolerance(const Dynamics& dynamics, std::size_t count, Parameters& parameters) {
  const auto set = [&](double tolerance, const char* reason) {
    parameters.step_tolerance = tolerance;
    parameters.automatic.tolerance_reason = reason;
  };
  if (parameters.integrator == IntegratorKind::leapfrog)
    return set(Parameters().step_tolerance, "it keeps the energy of a softened system");
  const double binary_orbits =
      dynamics.quantile_of(&TimeScales::typical, 0.5) / dynamics.least(&TimeScales::binary_orbit);
  if (binary_orbits > 1000) return set(0.002, "it keeps a hard binary's energy over many orbits");
  if (count <= most_exact_bodies && parameters.precision == Precision::fp64)
    return set(1e-5, "so few bodies cost little, and are often chaotic");
  if (dynamics.has_regular_orbits()) return set(0.002, "errors add up over many orbits");
  set(count <= most_pairs_in_double / count ? 0.005 : 0.01, "it keeps the energy of a star cluster");
}

}  // namespace

void choose_steps(const Snapshot& system, const SurveyOnDemand& survey, const Hardware& hardware,
                  Parameters& parameters) {
  Automatic& automatic = parameters.automatic;
  std::optional<Dynamics> known;
  const auto dynamics = [&]() -> const Dynamics& {
    return known ? *known : known.emplace(survey(), parameters, system.softenings);
  };
  if (!automatic.time_step) {
    automatic.scheme_reason = "the step is given";
  } else if (parameters.integrator == IntegratorKind::leapfrog) {
    choose_scheme(dynamics(), system, parameters);
  }
  const bool hermite = parameters.integrator == IntegratorKind::hermite;
  if (parameters.block_steps && !hermite && softening_range(system, parameters).least == 0) {
    if (automatic.softening && parameters.self_gravity)
      soften_point_masses(survey(), system.softenings, parameters);
    known.reset();
    if (automatic.block_steps && softening_range(system, parameters).least == 0) {
      parameters.block_steps = false;
      automatic.scheme_reason = "its block steps would need a softening above 0";
    }
  }
  // A user's force may be written for floats.
  if (automatic.precision && hermite && hardware.fp64 && !parameters.external_forces.force &&
      system.count() <= most_pairs_in_double / std::max<std::size_t>(count_massive(system), 1))
    parameters.precision = Precision::fp64;
  if (automatic.time_step) choose_time_step(dynamics(), system.count(), parameters);
  if (automatic.step_tolerance && parameters.adaptive())
    choose_tolerance(dynamics(), system.count(), parameters);
}

}  // namespace polyglow
