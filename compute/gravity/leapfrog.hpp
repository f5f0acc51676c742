#pragma once

#include "compute/gravity/device_state.hpp"

namespace polyglow {

/// Kick-drift-kick: predict, then find the forces at the predicted positions, then commit.
/// Only commit changes the state. Both enqueue and return. The device outlives it.
class Leapfrog {
 public:
  Leapfrog(const Device& device, Precision precision);

  /// Writes the share's next positions into its rows of `sources`, and the sizes of its accelerations into
  /// those of `strengths`.
  void predict(const DeviceState& state, double time_step, const cl::Buffer& sources,
               const cl::Buffer& strengths);
  /// Ends the step with those positions and the state's next forces.
  void commit(const DeviceState& state, double time_step, const cl::Buffer& sources);

 private:
  const Device& device_;
  Precision precision_;
  cl::Program program_;
  cl::Kernel predict_;
  cl::Kernel commit_;
};

}  // namespace polyglow
