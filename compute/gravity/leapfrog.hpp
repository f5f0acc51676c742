#pragma once

#include "compute/gravity/alarm.hpp"
#include "compute/gravity/device_state.hpp"

namespace polyglow {

/// Kick-drift-kick: predict, then find the forces at the predicted positions, then commit.
/// Only commit changes the state. Both enqueue and return. The device outlives it.
class Leapfrog {
 public:
  Leapfrog(const Device& device, Precision precision);

  /// Sets the state's next positions and strengths.
  void predict(const DeviceState& state, double time_step);
  /// Ends the step with those positions and the next forces, for guests too.
  void commit(const DeviceState& state, double time_step);
  /// Waits for the steps since the last call. If it returns an alarm, the state is finite but meaningless.
  std::optional<Alarm> take_alarm();

 private:
  const Device& device_;
  Precision precision_;
  cl::Program program_;
  cl::Kernel predict_;
  cl::Kernel commit_;
  cl::Buffer alarm_;
  cl_uint steps_ = 0;
};

}  // namespace polyglow
