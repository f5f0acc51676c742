#pragma once

#include "compute/device/growing_buffer.hpp"

namespace polyglow {

/// An inclusive prefix sum of 32-bit integers on a device, which outlives it.
class PrefixSum {
 public:
  explicit PrefixSum(const Device& device);

  /// The size in bytes that a buffer of `count` values must have. The room beyond the values may be
  /// overwritten.
  static std::size_t bytes(std::size_t count);

  /// Enqueues replacing each of the first `count` values by the sum up to and including it, modulo 2^32.
  void enqueue(const cl::Buffer& values, std::size_t count) { scan(values, count, 0); }

 private:
  void scan(const cl::Buffer& values, std::size_t count, std::size_t depth);

  const Device& device_;
  cl::Program program_;
  cl::Kernel sum_chunks_;
  cl::Kernel scan_chunks_;
  cl::Kernel scan_few_;
  std::array<GrowingBuffer, 7> sums_;  ///< The chunks' sums, for each depth of the recursion.
};

}  // namespace polyglow
