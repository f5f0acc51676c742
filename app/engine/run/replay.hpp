#pragma once

#include <functional>

#include "app/engine/run/step_loop.hpp"

namespace polyglow {

/// Repeats the steps between a run's recovery copy and where it had come to. The same steps give the same
/// bits, so callers see no trace of a loss. All that it is given must outlive it.
class Replay {
 public:
  Replay(DistributedState& state, ForceControl& forces, ErrorControl& errors, StepLoop& steps,
         std::stop_token quitting)
      : state_(state), forces_(forces), errors_(errors), steps_(steps), quitting_(std::move(quitting)) {}

  /// Returns the run to its recovery copy, without calling any worker. The result repeats the steps since,
  /// once workers have loaded that copy.
  std::function<void()> roll_back();
  /// Undoes steps that went wrong. The run returns to its recovery copy, or to the last change of its time
  /// step if that is later.
  void undo_failed_steps();

 private:
  bool repeat_changes(const ReplayLog& log);
  bool repeat_steps(const ReplayLog& log, const RunState& goal);

  DistributedState& state_;
  ForceControl& forces_;
  ErrorControl& errors_;
  StepLoop& steps_;
  std::stop_token quitting_;  ///< Once it is stopped, no more steps are repeated.
};

}  // namespace polyglow
