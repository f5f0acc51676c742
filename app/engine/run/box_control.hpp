#pragma once

#include <functional>

#include "app/engine/queries/force_error.hpp"
#include "app/engine/run/distributed_state.hpp"

namespace polyglow {

/// Follows what changes as a periodic box evolves: its typical acceleration, against which errors are
/// measured, the order of its expansions, and its softenings. Its calls are collective. The workers and the
/// state must outlive it.
class BoxControl {
 public:
  BoxControl(Deployment& workers, DistributedState& state) : workers_(workers), state_(state) {}

  /// Calibrates the tree, from its `last` scale if it has one, and measures the typical acceleration.
  /// `find_forces` leaves the forces for a scale of the tolerance in the shards, or returns false if it was
  /// stopped. This then returns nothing, and leaves the run's state as it was.
  std::optional<double> calibrate(ForceErrorSample& sample, std::optional<double> last,
                                  const std::function<bool(double)>& find_forces,
                                  const std::stop_token& stop);
  /// Measures the typical acceleration in the present forces. The error that is allowed then grows with them
  /// between two calibrations.
  void follow_accelerations();
  /// Gives the workers the other order of expansions if that suits the box better, and returns whether it
  /// did. They must then be calibrated again.
  bool change_order_if_due();

  [[nodiscard]] bool softenings_are_due() const;
  /// Gives the particles the softenings of the present time.
  void follow_softenings();

 private:
  [[nodiscard]] double pull() const;
  [[nodiscard]] double least_acceleration() const;
  [[nodiscard]] double wanted_softening_factor() const;
  void tell_workers(const BoxScales& scales);

  Deployment& workers_;
  DistributedState& state_;
};

}  // namespace polyglow
