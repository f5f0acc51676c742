#include "app/engine/run/replay.hpp"

#include <algorithm>

#include "app/engine/failure.hpp"

namespace polyglow {

std::function<void()> Replay::roll_back() {
  const RunState goal = state_.run;
  const bool measured = state_.measured.totals.has_value();
  state_.roll_back();
  return [this, goal, measured] {
    try {
      const ReplayLog log = state_.store().log();
      if (repeat_changes(log) && repeat_steps(log, goal) && measured) forces_.totals(quitting_);
      state_.store().log().forget_after(state_.step());
    } catch (const StepsFailed&) {
      undo_failed_steps();
      throw;
    }
  };
}

void Replay::undo_failed_steps() {
  const ReplayLog log = state_.store().log();
  const auto return_to_copy = [&] {
    state_.roll_back();
    state_.load();
  };
  return_to_copy();
  try {
    repeat_changes(log);
  } catch (const StepsFailed&) {
    // Other devices may round differently, and fail in steps that once passed. The user's last change still
    // holds.
    return_to_copy();
    state_.change_steps(log.step_changes.rbegin()->second.parameters, with_new_time_step(state_.run));
  }
  state_.store().log().forget_after(state_.step());
}

/// Repeats the run up to its last change of the time step, with that change. Returns false if stopped.
bool Replay::repeat_changes(const ReplayLog& log) {
  for (const auto& entry : log.step_changes) {
    const ReplayLog::StepChange& change = entry.second;
    if (!repeat_steps(log, change.run_state)) return false;
    state_.change_steps(change.parameters, change.run_state);
  }
  return true;
}

/// Steps on to the goal, and finds the forces that had been found there. Returns false if stopped.
bool Replay::repeat_steps(const ReplayLog& log, const RunState& goal) {
  for (const std::uint64_t end = goal.clock.step; state_.step() < end;) {
    const auto timed = log.end_times.lower_bound(state_.step());
    const std::uint64_t whole =
        (timed == log.end_times.end() ? end : std::min(timed->first, end)) - state_.step();
    if ((whole > 0 ? steps_.advance(whole, quitting_)
                   : steps_.advance_towards(timed->second, 1, quitting_)) == 0)
      return false;
  }
  if (goal.initial_totals && !state_.run.initial_totals) return forces_.totals(quitting_).has_value();
  return !goal.calibrated || forces_.calibrate_if_due(quitting_);
}

}  // namespace polyglow
