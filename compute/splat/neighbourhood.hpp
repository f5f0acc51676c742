#pragma once

#include "compute/particles/sampler.hpp"

namespace polyglow {

/// Estimates smoothing lengths from a sample of the whole system, for solvers that give none. They depend on
/// the positions alone, and are found only when they are asked for. The device outlives it.
class Neighbourhood {
 public:
  /// Takes its first sample from the host, which has the rows of sample_indices(count) in any order.
  Neighbourhood(const Device& device, const HostState& sample, std::size_t count);

  /// Enqueues taking the sample again, from a buffer of all the positions in input order.
  void take_sample(const cl::Buffer& positions) { arrange(positions, rows_); }

  /// The input indices of the sample for a system of `count` particles, in rising order.
  static std::vector<std::size_t> sample_indices(std::size_t count);
  /// Takes the sample from those particles, which must be in that order.
  void set_sample(std::span<const SampledParticle> sample, Precision precision);

  /// The smoothing lengths in device units, as a float for each row.
  const cl::Buffer& lengths(const Shard& state);

 private:
  void arrange(const cl::Buffer& positions, const cl::Buffer& rows);

  const Device& device_;
  cl::Program program_;
  cl::Kernel arrange_sample_;
  cl::Kernel sample_spacings_;
  GrowingBuffer blocks_;
  GrowingBuffer lengths_;
  cl::Buffer rows_;
  std::size_t count_;
  bool current_ = false;
};

}  // namespace polyglow
