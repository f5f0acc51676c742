#include "app/engine/run/box_control.hpp"

#include <algorithm>
#include <cmath>

#include "compute/gravity/fmm/calibration.hpp"

namespace polyglow {
namespace {

/// The first forces, which show the typical acceleration, are found with this scale of the tolerance.
constexpr double rough_scale = 64;
/// A young box's errors fall between calibrations, and a sample gives its typical acceleration closely. So it
/// needs less of a margin, and aims at an error that is larger by this factor.
constexpr double young_allowance = 1.15;

}  // namespace

/// Returns G times the mass of the box, which is its pull at the distance of its side.
double BoxControl::pull() const {
  return state_.physics().gravity.gravitational_constant * state_.model().box_mass;
}

/// No accuracy is sought below what single precision rounds.
double BoxControl::least_acceleration() const {
  // A box with no mass has no forces, and any scale will do.
  return pull() > 0 ? rounding_of_pull * pull() / state_.physics().gravity.accuracy : 1;
}

void BoxControl::tell_workers(const BoxScales& scales) {
  workers_.pool().each([scales](Worker& worker) { worker.forces().change_box_scales(scales); });
}

std::optional<double> BoxControl::calibrate(ForceErrorSample& sample, std::optional<double> last,
                                            const std::function<bool(double)>& find_forces,
                                            const std::stop_token& stop) {
  BoxScales& scales = state_.run.box_scales;
  const double largest = std::max(pull(), least_acceleration());
  sample.set_least_size(least_acceleration());

  BoxScales tried = scales;
  // Errors that are small beside a guess may still swamp the true forces, so each guess comes from the last.
  for (double guess = largest; !last; guess = tried.typical_acceleration) {
    tell_workers({guess, scales.softening_factor});
    if (!find_forces(rough_scale)) return std::nullopt;
    tried.typical_acceleration = sample.typical_size();
    if (tried.typical_acceleration > guess / 3) break;
  }

  tell_workers(tried);
  const auto trial = [&](double scale) { return find_forces(scale) ? sample.measure(stop) : std::nullopt; };
  // The more nearly the forces cancel, the more sources there are whose errors add up.
  const double first = last.value_or(std::min(12 * std::sqrt(tried.typical_acceleration / largest), 32.0));
  const double accuracy = state_.physics().gravity.accuracy * (state_.run.clustered ? 1 : young_allowance);
  const std::optional<double> scale = recalibrate(accuracy, first, trial);
  if (!scale) return std::nullopt;
  scales.typical_acceleration = sample.typical_size();
  tell_workers(scales);
  // The error that is allowed is the product of the two. It is loosened only as far as one trial can vouch
  // for.
  return std::min({*scale * tried.typical_acceleration / scales.typical_acceleration, 2 * first, 128.0});
}

void BoxControl::follow_accelerations() {
  ForceErrorSample sample(workers_, state_.physics(), ForceErrorSample::Reference::walk);
  sample.set_least_size(least_acceleration());
  state_.run.box_scales.typical_acceleration = sample.typical_size();
  tell_workers(state_.run.box_scales);
}

bool BoxControl::change_order_if_due() {
  // The usual order suits accelerations that are large beside the pull of the mean density at one spacing. A
  // box near the limit must not change often.
  const bool clustered =
      state_.run.box_scales.typical_acceleration * std::cbrt(static_cast<double>(state_.physics().count)) >
      pull() * (state_.run.clustered ? 32 : 64);
  if (clustered == state_.run.clustered) return false;
  state_.download();
  RunState run_state = state_.run;
  run_state.clustered = clustered;
  run_state.tolerance_scale = 8;
  state_.restart_from(*state_.store().copy().state(), run_state, run_state.extended);
  state_.reconfigure_workers();
  return true;
}

double BoxControl::wanted_softening_factor() const {
  return state_.parameters().softening_factor_at(state_.run.clock.time);
}

bool BoxControl::softenings_are_due() const {
  return state_.run.box_scales.softening_factor != wanted_softening_factor();
}

void BoxControl::follow_softenings() {
  if (!softenings_are_due()) return;
  state_.run.box_scales.softening_factor = wanted_softening_factor();
  state_.mark_changed();
  tell_workers(state_.run.box_scales);
}

}  // namespace polyglow
