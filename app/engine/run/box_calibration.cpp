#include "app/engine/run/box_calibration.hpp"

#include <algorithm>

#include "app/engine/queries/queries.hpp"

namespace polyglow {
namespace {

/// The first forces, which show the typical acceleration, are found with this scale of the tolerance.
constexpr double rough_scale = 64;
/// The pull of the whole box is rounded by about this part of itself. No accuracy is sought below that.
constexpr double rounding_of_pull = 2e-6;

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
  if (getenv("SCALE")) {
    const double s = atof(getenv("SCALE"));
    fprintf(stderr, "scale err %g\n", trial(s).value());
    scales = tried;
    return s;
  }
  const Solver& solver = physics.solver();
  const std::optional<double> scale =
      last ? solver.recalibrate(gravity, *last, trial) : solver.calibrate(gravity, last, trial);
  if (!scale) return std::nullopt;
  if (getenv("SHOW"))
    fprintf(stderr, "scale %g typical %g err %g\n", *scale, tried.typical_acceleration / pull,
            sample.measure(stop).value());
  scales.typical_acceleration = sample.typical_size();
  tell_workers(scales);
  // The error that is allowed is the product of the two.
  return *scale * tried.typical_acceleration / scales.typical_acceleration;
}

}  // namespace polyglow
