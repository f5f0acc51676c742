#pragma once

#include "app/engine/run/box_control.hpp"

namespace polyglow {

/// Keeps a run's forces as accurate as was asked, and measures its totals. It calibrates the solver and
/// chooses the precision at fixed step numbers, whether or not anyone looks, so that looking changes no step.
/// All that it is given must outlive it.
///
/// Its calls are collective. They return false or nothing if they were stopped, and then leave no trace.
class ForceControl {
 public:
  ForceControl(Deployment& workers, FramePublisher& publisher, DistributedState& state)
      : workers_(workers), publisher_(publisher), state_(state), box_(workers, state) {}

  /// Does all that is due before a step. Returns how many steps may be taken until something is due again, or
  /// 0 if stopped.
  std::uint64_t prepare_for_steps(const std::stop_token& stop);
  /// Calibrates the solver, if it is approximate and this step is due.
  bool calibrate_if_due(const std::stop_token& stop);

  /// Returns the energy and the momentum of the present step. Throws NotFinite if the energy is not finite.
  std::optional<Totals> totals(const std::stop_token& stop);
  /// Returns the sampled error of the present forces, or nothing for an exact solver.
  std::optional<double> force_error(const std::stop_token& stop);

  /// Returns the present kinetic energy and momentum. It finds no forces, so the potential is not valid.
  Totals motion();
  /// Loads a recovery copy whose velocities were kicked. It renews what depends on them, and adds the change
  /// since `before`, a result of motion(), to the totals that errors are measured from.
  void resume_after_kick(const Totals& before);

 private:
  bool find_forces(double tolerance_scale, const std::stop_token& stop);
  bool find_potentials(const std::stop_token& stop);
  bool change_softenings_if_due(const std::stop_token& stop);
  bool choose_precision_if_due(const std::stop_token& stop);
  void change_precision(const PrecisionChoice& choice);

  Deployment& workers_;
  FramePublisher& publisher_;
  DistributedState& state_;
  BoxControl box_;
};

}  // namespace polyglow
