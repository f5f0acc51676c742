#pragma once

#include <functional>
#include <optional>
#include <span>
#include <stop_token>

#include "compute/model/snapshot.hpp"

namespace polyglow {

class Simulation;

inline constexpr double usual_snapshots_per_second = 2;

/// The frames of a video, at evenly spaced positions. A position counts a simulation's steps, or a series'
/// snapshots.
struct FrameSchedule {
  /// A start that stands for whichever step the run has reached.
  static constexpr double from_here = -1;

  std::size_t frames = 1;
  double frames_per_second = 30;
  double start = 0;
  double stride = 1;

  [[nodiscard]] double position(std::size_t frame) const {
    return start + stride * static_cast<double>(frame);
  }
  [[nodiscard]] double seconds(std::size_t frame) const {
    return static_cast<double>(frame) / frames_per_second;
  }
};

/// Returns enough frames for the camera's path; or else for that many intervals between snapshots; or else
/// 300.
std::size_t usual_frames(std::span<const Keyframe> path, double intervals, double frames_per_second);

struct SplitPosition {
  std::uint64_t whole = 0;
  double fraction = 0;
};

/// Positions come from divisions, so one that is within rounding of a whole number is taken for that number.
SplitPosition split_position(double position);

/// Advances a simulation to a value of its progress, which need not be whole. Steps are never shortened for a
/// picture, so it returns the View::lead that covers the rest, or nothing if stopped. `advance`, if given,
/// stands in for the simulation's own. A position that has passed gives the present step.
std::optional<double> seek_frame(Simulation& simulation, double position, const std::stop_token& stop,
                                 const std::function<std::size_t(std::uint64_t)>& advance = {});

/// Spreads the frames evenly over a run from its present step, for that many steps or until that time. The
/// run must be heading there. With neither, each frame is one step.
FrameSchedule plan_run_frames(const Simulation& simulation, std::optional<std::size_t> wanted_frames,
                              double frames_per_second, std::optional<std::uint64_t> steps,
                              std::optional<double> until);

}  // namespace polyglow
