#include "app/engine/frames/frame_schedule.hpp"

#include <cmath>

#include "app/engine/simulation.hpp"

namespace polyglow {

std::size_t usual_frames(std::span<const Keyframe> path, double intervals, double frames_per_second) {
  const double seconds = path.size() > 1 ? path.back().seconds : intervals / usual_snapshots_per_second;
  return seconds > 0 ? static_cast<std::size_t>(std::ceil(seconds * frames_per_second)) + 1 : 300;
}

SplitPosition split_position(double position) {
  const auto whole = static_cast<std::uint64_t>(position + 1e-6);
  const double fraction = position - static_cast<double>(whole);
  return {whole, fraction > 1e-6 ? fraction : 0};
}

std::optional<double> seek_frame(Simulation& simulation, double position, const std::stop_token& stop,
                                 const std::function<std::size_t(std::uint64_t)>& advance) {
  // Once the steps have been tightened, each covers only a part of one position.
  const auto goal = [&] {
    const ErrorControl& errors = simulation.errors();
    return split_position(static_cast<double>(simulation.step()) +
                          std::max(position - errors.progress(), 0.0) * errors.steps_per_progress());
  };
  // A lead needs the forces, and a solver's smoothing lengths come with them.
  const bool needs_forces =
      goal().fraction > 0 || traits_of(simulation.parameters().solver).smoothing_lengths;
  if (!simulation.run_state().initial_totals && needs_forces && !simulation.measure(stop))
    return std::nullopt;
  while (simulation.step() < goal().whole) {
    const std::uint64_t left = goal().whole - simulation.step();
    if ((advance ? advance(left) : simulation.advance(left, stop)) == 0) return std::nullopt;
  }
  return simulation.lead_for(goal().fraction);
}

FrameSchedule plan_run_frames(const Simulation& simulation, std::optional<std::size_t> wanted_frames,
                              double frames_per_second, std::optional<std::uint64_t> steps,
                              std::optional<double> until) {
  const std::size_t frames =
      wanted_frames.value_or(usual_frames(simulation.view_settings().path, 0, frames_per_second));
  const auto gaps = static_cast<double>(frames - 1);
  double length = gaps;
  if (steps) length = static_cast<double>(*steps);
  if (until) length = simulation.clock().until(*until) / simulation.parameters().time_step;
  length /= simulation.errors().steps_per_progress();
  const double start = simulation.errors().progress();
  // A single frame shows the end of what was asked for.
  if (frames == 1) return {1, frames_per_second, start + length, 0};
  return {frames, frames_per_second, start, length / gaps};
}

}  // namespace polyglow
