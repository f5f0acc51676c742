#pragma once

#include "compute/particles/shard.hpp"

namespace polyglow {

/// Interpolates one worker's rows between two snapshots of a series, which are fp32 states. The device
/// outlives it.
class Interpolation {
 public:
  Interpolation(const Device& device, const HostState& from, const HostState& to, Share share);

  /// Enqueues setting the shard's positions, velocities and smoothing lengths to those at `phase`, from 0 to
  /// 1. `duration` is the time between the snapshots in device units, or 0 for straight lines.
  void place(const Shard& state, double duration, double phase);

 private:
  const Device& device_;
  cl::Kernel interpolate_;
  std::vector<cl::Buffer> ends_;
};

}  // namespace polyglow
