#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "app/engine/live/live_measurements.hpp"
#include "app/engine/live/rewind/kept_states.hpp"
#include "app/engine/live/rewind/rewind_status.hpp"

namespace polyglow {

/// Keeps states of a live simulation as it goes, and brings it back to them. Steps from a kept state give the
/// bits that they gave before, so it can reach any step since the first. All that it is given must outlive
/// it.
class Rewinder {
 public:
  /// Without a budget, it takes an eighth of the memory.
  Rewinder(Simulation& simulation, LiveMeasurements& measurements, std::optional<std::size_t> budget);

  /// Forgets all states, and keeps the present one.
  void restart();
  /// Returns how many steps may be taken before note_steps() must be called.
  [[nodiscard]] std::uint64_t steps_allowed() const;
  /// Call it after any steps. It repeats a change that was made at this step before, or keeps the state if
  /// that is due.
  void note_steps();
  /// Call it instead if the state has changed in a way that whole steps would not repeat.
  void pin() { kept_.keep(present(true)); }
  /// Makes a change of physics, which starts a branch. With `joins`, it is undone together with the one
  /// before.
  void change(const std::function<void()>& action, bool joins = false);
  /// Goes back to just before the last change. Returns false if there is none.
  bool undo();
  /// Forgets the states after the present one, because their steps went wrong.
  void drop_future() { kept_.drop_after(simulation_.step()); }

  /// Goes to the state from which the fewest steps lead to that step, which may be the present one.
  void approach(std::uint64_t step);
  /// Does the same for a value of the run's progress.
  void approach_progress(double progress);
  /// Returns the step of the nearest kept state before the present one, or after it.
  [[nodiscard]] std::optional<std::uint64_t> neighbour(bool later) const;

  /// Whether states that cannot be thinned fill half of the budget.
  [[nodiscard]] bool is_crowded() const { return kept_.pinned_bytes() > kept_.budget() / 2; }
  [[nodiscard]] RewindStatus status() const;

 private:
  KeptState present(bool pinned = false);
  void restore(const KeptState& state);
  /// Restores a state, or else forgets it and those after it, and throws StepsFailed.
  void replay(const KeptState& state);

  Simulation& simulation_;
  LiveMeasurements& measurements_;
  KeptStates kept_;
  bool fits_ = true;  ///< One state is within the budget.
  double last_cost_seconds_ = 0;
  double keeping_seconds_ = 0;
  Stopwatch since_kept_;
};

}  // namespace polyglow
