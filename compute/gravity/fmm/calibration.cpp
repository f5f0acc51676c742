#include "compute/gravity/fmm/calibration.hpp"

#include <algorithm>
#include <cmath>

namespace polyglow {
namespace {

// These are fractions of the accuracy. The margin covers the sample's noise, and the system's change until
// the next calibration.
constexpr double lowest_error = 0.52;
constexpr double aimed_error = 0.64;
constexpr double highest_error = 0.72;

constexpr double tightest = 1.0 / 256;
constexpr double loosest = 48;
/// The error grows about as this power of the scale.
constexpr double error_exponent = 0.65;

/// Returns the factor on the scale that should turn this error into the one that is aimed at.
double towards_aim(double accuracy, double error) {
  return std::pow(aimed_error * accuracy / std::max(error, 0.01 * accuracy), 1 / error_exponent);
}

/// Goes on from a first trial, which gave this error.
std::optional<double> search(double accuracy, double scale, std::optional<double> error,
                             const CalibrationTrial& trial) {
  if (error && *error < lowest_error * accuracy && scale < loosest) {
    scale = std::min(scale * towards_aim(accuracy, *error), loosest);
    error = trial(scale);
  }
  while (error && *error > highest_error * accuracy && scale > tightest) {
    const double factor = std::clamp(towards_aim(accuracy, *error), 0.06, 0.8);
    const double tighter = std::max(scale * factor, tightest);
    const std::optional<double> next = trial(tighter);
    // Where forces nearly cancel, rounding sets the error, and more work would buy nothing.
    if (next && factor < 0.16 && *next > 0.9 * *error)
      return trial(scale) ? std::optional(scale) : std::nullopt;
    scale = tighter;
    error = next;
  }
  return error ? std::optional(scale) : std::nullopt;
}

}  // namespace

std::optional<double> calibrate(double accuracy, double scale, const CalibrationTrial& trial) {
  return search(accuracy, scale, trial(scale), trial);
}

std::optional<double> recalibrate(double accuracy, double scale, const CalibrationTrial& trial) {
  const std::optional<double> error = trial(scale);
  if (!error || *error > highest_error * accuracy) return search(accuracy, scale, error, trial);
  return scale * std::min(towards_aim(accuracy, *error), 8.0);
}

}  // namespace polyglow
