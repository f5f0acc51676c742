#include "compute/gravity/fmm/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace polyglow {
namespace {

// These are fractions of the accuracy. The margin covers the sample's noise, and the system's change until
// the next calibration.
constexpr double lowest_error = 0.45;
constexpr double aimed_error = 0.6;
constexpr double highest_error = 0.72;

constexpr double tightest = 1.0 / 256;

}  // namespace

std::optional<double> calibrate(double accuracy, double scale, const CalibrationTrial& trial, bool mixed) {
  std::optional<double> error = trial(scale);
  const double loosest = mixed ? 24 : 4;
  if (error && *error < lowest_error * accuracy && scale < loosest) {
    // With mixed softenings, the error grows about as the root of the scale.
    const double room = aimed_error * accuracy / std::max(*error, 0.01 * accuracy);
    scale = std::min(scale * std::pow(room, mixed ? 1.8 : 1), loosest);
    error = trial(scale);
  }
  while (error && *error > highest_error * accuracy && scale > tightest) {
    const double factor = std::clamp(aimed_error * accuracy / *error, 0.125, 0.7);
    const double tighter = std::max(scale * factor, tightest);
    const std::optional<double> next = trial(tighter);
    // Where forces nearly cancel, rounding sets the error, and more work would buy nothing.
    if (next && factor < 0.3 && *next > 0.9 * *error)
      return trial(scale) ? std::optional(scale) : std::nullopt;
    scale = tighter;
    error = next;
  }
  return error ? std::optional(scale) : std::nullopt;
}

}  // namespace polyglow
