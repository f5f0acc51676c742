#pragma once

#include "compute/particles/shard.hpp"

namespace polyglow {

/// One worker's rows of two fp32 states, and the motion between them. The device outlives it.
class Interpolation {
 public:
  Interpolation(const Device& device, const HostState& from, const HostState& to, Share share);

  /// Enqueues setting the state's positions, velocities and smoothing lengths. `duration` is in device units,
  /// or 0 for straight lines.
  void place(const Shard& state, double duration, double phase);

 private:
  const Device& device_;
  cl::Kernel interpolation_;
  std::vector<cl::Buffer> ends_;
};

}  // namespace polyglow
