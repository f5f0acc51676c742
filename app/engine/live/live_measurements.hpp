#pragma once

#include "app/engine/live/live_status.hpp"
#include "app/engine/simulation.hpp"

namespace polyglow {

/// Measures a live simulation's energy and force error for the window's plots, as often as that stays a small
/// part of the time. The simulation and the status must outlive it.
class LiveMeasurements {
 public:
  LiveMeasurements(Simulation& simulation, LiveStatus& status) : simulation_(simulation), status_(status) {}

  /// Whether a run that is going on should be measured now.
  [[nodiscard]] bool due() const;
  /// Whether a paused run should be measured: its step has not been, and that will not take long.
  [[nodiscard]] bool due_while_paused() const;
  [[nodiscard]] bool any_taken() const { return measured_step_.has_value(); }

  /// Writes the results into the status. Returns false if stopped.
  bool measure(const std::stop_token& stop);
  /// Counts the present step as measured, since measuring it has failed.
  void skip_step() { measured_step_ = simulation_.step(); }
  /// Forgets the latest results, which no longer hold, and with `and_history` all earlier ones too.
  void forget(bool and_history);
  /// The plots so far, which may be null.
  [[nodiscard]] const std::shared_ptr<const History>& history() const { return status_.history; }
  /// Goes on from another step of the run, with the plots that it had then.
  void resume(const std::shared_ptr<const History>& history) {
    history_ = history ? *history : History();
    status_.box_energy_error.reset();
    forget(false);
  }

 private:
  [[nodiscard]] bool needs_no_forces() const {
    return traits_of(simulation_.parameters().solver).potentials_from_steps;
  }

  Simulation& simulation_;
  LiveStatus& status_;
  History history_;
  std::optional<std::uint64_t> measured_step_;
  std::uint64_t force_error_step_ = 0;  ///< The step at which the force error was last found.
  double cost_seconds_ = 0;
  Stopwatch since_totals_;
  Stopwatch since_force_error_;
};

}  // namespace polyglow
