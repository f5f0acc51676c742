#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "compute/gravity/solver.hpp"

namespace polyglow {

/// The tree's tolerance is calibrated at every multiple of this many steps.
inline constexpr std::uint64_t calibration_steps = 100;
/// A box changes sooner: its scale factor doubles in about this many.
inline constexpr std::uint64_t box_calibration_steps = 32;

/// A run's first calibration starts from this scale, which suits most systems.
inline constexpr double usual_tolerance_scale = 16;

/// Returns the scale of the tolerance at which the error is safely within `accuracy`, and not needlessly far
/// within, starting from `scale`. The last trial is at the scale returned. Returns nothing if a trial was
/// stopped.
///
/// The acceptance criterion bounds the error of each interaction. It cannot know how those errors add up,
/// which differs severalfold between, say, a sphere and a line. Calibration measures the sum.
std::optional<double> calibrate(double accuracy, double scale, const CalibrationTrial& trial);

/// Does the same from the last scale, unless that is accurate enough. It then returns the scale that should
/// give the wanted error, with no further trial.
std::optional<double> recalibrate(double accuracy, double scale, const CalibrationTrial& trial);

}  // namespace polyglow
