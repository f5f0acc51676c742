#pragma once

#include "app/engine/run/force_control.hpp"
#include "compute/settings/automatic/error_check.hpp"

namespace polyglow {

/// An error beyond the limit, in a run whose steps the user has had a say in.
struct ErrorWarning {
  ErrorFinding::Kind kind = ErrorFinding::Kind::energy;
  std::uint64_t step = 0;
  double time = 0;
  double error = 0;
  std::string words;
  bool operator==(const ErrorWarning&) const = default;
};

/// Checks a run's integration errors at fixed step numbers. It tightens automatic steps as the errors grow,
/// and throws Inaccurate if that does not hold them. With steps that the user gave, it only warns. All that
/// it is given must outlive it.
///
/// Calls that are not const are collective.
class ErrorControl {
 public:
  ErrorControl(Deployment& workers, DistributedState& state, ForceControl& forces)
      : workers_(workers), state_(state), forces_(forces) {}

  /// Forgets its findings, because the particles or the parameters have changed.
  void restart();
  /// Does the same after a change of the steps alone. Earlier steps raise no warning if they are repeated.
  void restart_at_this_step();
  /// Makes progress() go on from that value, after a restart.
  void count_progress_from(double progress) {
    progress_.at_tightening = progress;
    progress_.tightening_step = state_.step();
  }

  /// What counts the progress of a run, apart from its RunState.
  struct Progress {
    std::uint64_t first_warning_step = 0;
    std::uint64_t tightening_step = 0;
    double at_tightening = 0;
    double steps_for_one = 1;
  };
  [[nodiscard]] const Progress& saved_progress() const { return progress_; }
  /// Goes on from another step of the run, with what it had found by then. The criteria are kept if the input
  /// is `same`.
  void resume(const Progress& progress, std::vector<ErrorWarning> warnings, bool same);

  /// Checks the errors if this step is due, and may tighten the steps. Returns false if stopped.
  bool check_if_due(const std::stop_token& stop);
  /// Checks the errors since the last check, as at the end of a run. It changes no later step.
  void check_now(const std::stop_token& stop);
  /// Returns how many steps may be taken in one batch before it must look again.
  std::uint64_t steps_until_due();

  /// Samples the particles whose steps it follows, if the next step is the last before a check. Call it
  /// before and after each batch. `elapsed` is how far the particles are ahead of the clock.
  std::vector<WatchedParticle> read_watched(double elapsed = 0);
  /// Records the error of a step of that length, from those two samples.
  void note_step(std::span<const WatchedParticle> before, std::span<const WatchedParticle> after,
                 double time_step);

  /// Whether the adaptive steps that the workers have prepared were too long, and must be taken again more
  /// tightly.
  bool rejects_prepared_steps();
  /// Halves the automatic step, and quarters its tolerance.
  void tighten();

  /// The warnings since the last restart.
  [[nodiscard]] const std::vector<ErrorWarning>& warnings() const { return warnings_; }
  /// The error of the energy at the last check. There is none if external forces do work on the system.
  [[nodiscard]] std::optional<double> energy_error() const { return energy_error_; }
  /// The number of the step, but counted in steps as long as they were before any tightening.
  [[nodiscard]] double progress() const {
    return progress_.at_tightening +
           static_cast<double>(state_.step() - progress_.tightening_step) / progress_.steps_for_one;
  }
  [[nodiscard]] double steps_per_progress() const { return progress_.steps_for_one; }

 private:
  [[nodiscard]] bool enabled() const { return workers_.fault_policy().checks_errors; }
  const ErrorCheck& criteria();
  std::optional<ErrorResponse> evaluate(ErrorRecord& record, const std::stop_token& stop);
  void warn(const ErrorFinding& finding, const std::string& when);

  Deployment& workers_;
  DistributedState& state_;
  ForceControl& forces_;
  std::optional<ErrorCheck> criteria_;  ///< It is made when it is first needed.
  std::optional<double> energy_error_;
  std::vector<ErrorWarning> warnings_;
  Progress progress_;
};

}  // namespace polyglow
