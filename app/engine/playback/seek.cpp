#include "app/engine/playback/seek.hpp"

namespace polyglow {
namespace {

std::pair<std::uint64_t, double> whole_and_rest(double position) {
  // Positions come from divisions, and one that should be whole must not fall a step short.
  const auto whole = static_cast<std::uint64_t>(position + 1e-6);
  const double rest = position - static_cast<double>(whole);
  return {whole, rest > 1e-6 ? rest : 0};
}

}  // namespace

std::size_t usual_frames(std::span<const Keyframe> path, double intervals, double frames_per_second) {
  const double seconds = path.size() > 1 ? path.back().seconds : intervals / usual_snapshots_per_second;
  return seconds > 0 ? static_cast<std::size_t>(std::ceil(seconds * frames_per_second)) + 1 : 300;
}

std::optional<double> seek_frame(Simulation& simulation, SeriesPlayer* player, double position,
                                 const std::stop_token& stop) {
  // Tightened steps each take a part of one position.
  const auto in_steps = [&] {
    return static_cast<double>(simulation.step()) +
           (position - simulation.progress()) * simulation.steps_per_progress();
  };
  if (player != nullptr) {
    const auto [whole, rest] = whole_and_rest(std::clamp(position, 0.0, player->end()));
    const auto interval = player->interval(whole, stop);
    if (!interval) return std::nullopt;
    simulation.play(interval, rest);
    return 0;
  }
  // A lead needs the forces, and the tree's smoothing lengths come with them.
  if (!simulation.initial_totals() &&
      (whole_and_rest(in_steps()).second > 0 || simulation.parameters().solver == SolverKind::tree) &&
      !simulation.measure(stop))
    return std::nullopt;
  for (;;) {
    const auto [whole, rest] = whole_and_rest(in_steps());
    if (simulation.step() >= whole) return rest * simulation.parameters().time_step;
    if (simulation.advance(whole - simulation.step(), stop) == 0) return std::nullopt;
  }
}

}  // namespace polyglow
