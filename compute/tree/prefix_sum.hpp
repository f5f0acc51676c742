#pragma once

#include "compute/device/growing_buffer.hpp"

namespace polyglow {

/// Replaces each `uint` of a buffer by the sum up to and including it. The device outlives it.
class PrefixSum {
 public:
  explicit PrefixSum(const Device& device);

  /// The size of a buffer that can hold `count` values.
  static std::size_t bytes(std::size_t count);

  void enqueue(const cl::Buffer& values, std::size_t count, std::size_t depth = 0);

 private:
  const Device& device_;
  cl::Program program_;
  cl::Kernel sum_chunks_;
  cl::Kernel scan_chunks_;
  std::array<GrowingBuffer, 7> sums_;
};

}  // namespace polyglow
