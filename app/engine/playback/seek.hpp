#pragma once

#include "app/engine/playback/series_player.hpp"
#include "app/engine/simulation.hpp"

namespace polyglow {

inline constexpr double usual_snapshots_per_second = 2;

/// The frames of a video, at even positions for wind().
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

/// Enough for the camera's path; or else for that many passages between snapshots; or else 300.
std::size_t usual_frames(std::span<const Keyframe> path, double intervals, double frames_per_second);

/// Brings a simulation forward to a value of its progress(), which need not be whole; or shows a place on the
/// reel, if there is one. Steps are never shortened, so it returns the View::lead for the rest; or nothing if
/// stopped.
std::optional<double> seek_frame(Simulation& simulation, SeriesPlayer* player, double position,
                                 const std::stop_token& stop);

}  // namespace polyglow
