#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/gravity/direct/exact_sum.hpp"

namespace polyglow {

/// Direct summation for the few particles that are due in a substep, when that is cheaper than a tree. Each
/// worker adds the pull of its own particles on all of them, in integers, so the split changes no bit. The
/// device outlives it.
class SparseSum {
 public:
  /// Sorting and linking a particle costs about as much as this many of its pulls.
  static constexpr std::size_t most_targets = 768;

  SparseSum(const Device& device, const Gravity& gravity, KernelForm form);

  /// As Solver::evaluate(), with no potentials.
  bool evaluate(const Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler);

 private:
  std::vector<Quad> list_targets(const Shard& state, std::size_t due);

  const Device& device_;
  Gravity gravity_;
  ExactSum sums_;
  cl::Program program_;
  cl::Kernel list_targets_;
  cl::Kernel deliver_;
  cl::Buffer listed_;
  cl::Buffer targets_;
  cl::Buffer found_;
};

}  // namespace polyglow
