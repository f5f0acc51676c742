#include "app/engine/run/box_calibration.hpp"

#include <algorithm>
#include <cmath>

#include "app/engine/queries/queries.hpp"

namespace polyglow {
namespace {

/// The first forces, which show the typical acceleration, are found with this scale of the tolerance.
constexpr double rough_scale = 64;
/// The pull of the whole box is rounded by about this part of itself. No accuracy is sought below that.
constexpr double rounding_of_pull = 3e-6;

}  // namespace

std::optional<double> calibrate_box(Deployment& workers, const Physics& physics, ForceErrorSample& sample,
                                    std::optional<double> last, BoxScales& scales,
                                    const std::function<bool(double)>& find_forces,
                                    const std::stop_token& stop) {
  const auto tell_workers = [&](const BoxScales& told) {
    workers.pool().each([told](Worker& worker) { worker.forces().change_box_scales(told); });
  };
  const Gravity& gravity = physics.gravity;
  const double pull = gravity.gravitational_constant * sum_totals(workers).value(SUM_MASS);
  // A box with no mass has no forces, and any scale will do.
  const double least = pull > 0 ? rounding_of_pull * pull / gravity.accuracy : 1;
  sample.set_least_size(least);

  BoxScales tried = scales;
  // Errors that are small beside a guess may still swamp the true forces, so each guess comes from the last.
  for (double guess = std::max(pull, least); !last; guess = tried.typical_acceleration) {
    tell_workers({guess, scales.softening_factor});
    if (!find_forces(rough_scale)) return std::nullopt;
    tried.typical_acceleration = sample.typical_size();
    if (tried.typical_acceleration > guess / 3) break;
  }

  tell_workers(tried);
  const auto trial = [&](double scale) { return find_forces(scale) ? sample.measure(stop) : std::nullopt; };
  const Solver& solver = physics.solver();
  // The more nearly the forces cancel, the more sources there are whose errors add up.
  const double expected = std::min(12 * std::sqrt(tried.typical_acceleration / std::max(pull, least)), 32.0);
  const std::optional<double> scale = solver.recalibrate(gravity, last.value_or(expected), trial);
  if (!scale) return std::nullopt;
  scales.typical_acceleration = sample.typical_size();
  tell_workers(scales);
  // The error that is allowed is the product of the two. It is loosened only as far as one trial can vouch
  // for.
  return std::min({*scale * tried.typical_acceleration / scales.typical_acceleration,
                   2 * last.value_or(expected), 128.0});
}

bool is_clustered(Deployment& workers, const Physics& physics, const BoxScales& scales) {
  const double pull = physics.gravity.gravitational_constant * sum_totals(workers).value(SUM_MASS);
  // This compares it with the pull of the mean density at one spacing. A box near the limit must not change
  // often.
  return scales.typical_acceleration * std::cbrt(static_cast<double>(physics.count)) >
         pull * (physics.gravity.clustered ? 32 : 64);
}

}  // namespace polyglow
