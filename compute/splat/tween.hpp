#pragma once

#include "compute/gravity/device_state.hpp"

namespace polyglow {

/// One worker's rows of two fp32 states, and the motion between them. The device outlives it.
class Tween {
 public:
  Tween(const Device& device, const State& from, const State& to, Share share);

  /// Enqueues setting the state's positions, velocities and smoothing lengths. `duration` is in device units,
  /// or 0 for straight lines.
  void place(const DeviceState& state, double duration, double phase);

 private:
  const Device& device_;
  cl::Kernel tween_;
  std::vector<cl::Buffer> ends_;
};

}  // namespace polyglow
