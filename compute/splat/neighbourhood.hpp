#pragma once

#include "compute/gravity/device_state.hpp"

namespace polyglow {

/// Smoothing lengths where the solver gives none, from a sample of the whole system. They depend on the
/// positions alone, and are found only when they are asked for. The device outlives it.
class Neighbourhood {
 public:
  Neighbourhood(const Device& device, Precision precision);

  void take_sample(const State& state);
  /// Enqueues the same from a buffer of all the positions.
  void take_sample(const cl::Buffer& positions, std::size_t count);

  /// A float for each row.
  const cl::Buffer& lengths(const DeviceState& state);

 private:
  void arrange(const cl::Buffer& positions, std::size_t rows, std::size_t count);

  const Device& device_;
  cl::Program program_;
  cl::Kernel arrange_sample_;
  cl::Kernel sample_spacings_;
  GrowingBuffer blocks_;
  GrowingBuffer lengths_;
  std::size_t count_ = 0;
  bool current_ = false;
};

}  // namespace polyglow
