#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/gravity/direct/exact_sum.hpp"

namespace polyglow {

/// Direct summation for a substep in which so few particles need forces that it is cheaper than building a
/// tree. Each worker sums the forces from its own particles on all of those, in integers, so the split
/// changes no bit. The device outlives it.
class SparseSum {
 public:
  /// Sorting a particle and building its part of the tree costs about as much as this many pair interactions.
  static constexpr std::size_t most_targets = 768;

  SparseSum(const Device& device, const Gravity& gravity, KernelForm form);

  /// Does the work of ForceEvaluator::evaluate(), but gives no potentials.
  bool evaluate(const Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                LaunchScheduler& scheduler);

 private:
  std::vector<Quad> list_targets(const Shard& state, std::size_t due);

  const Device& device_;
  Gravity gravity_;
  ExactSum sums_;
  cl::Program program_;
  cl::Kernel list_targets_;
  cl::Kernel scatter_forces_;
  cl::Buffer listed_;
  cl::Buffer targets_;
  cl::Buffer found_;
};

}  // namespace polyglow
