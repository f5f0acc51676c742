#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace polyglow {

/// The tree's tolerance is calibrated at every multiple of this many steps.
inline constexpr std::uint64_t calibration_steps = 100;

/// Finds the forces with the tolerance times `scale`, and returns their sampled error, or nothing if stopped.
using Trial = std::function<std::optional<double>(double scale)>;

/// The scale at which the error is safely within `accuracy`, and not needlessly far within, starting from
/// `scale`. The last trial is at the scale returned. Returns nothing if a trial was stopped. With `mixed`
/// softenings the walk's estimates are more cautious, so the scale may rise further.
///
/// An estimate for each source cannot know how their errors add up, which differs severalfold between, say, a
/// sphere and a line. This measures it.
std::optional<double> calibrate(double accuracy, double scale, const Trial& trial, bool mixed = false);

}  // namespace polyglow
