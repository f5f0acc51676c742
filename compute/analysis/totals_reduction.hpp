#pragma once

#include "compute/analysis/exact_totals.hpp"
#include "compute/particles/partial_sums.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// Sums a shard's energy, momenta and mass on its device, which must outlive it.
class TotalsReduction {
 public:
  TotalsReduction(const Device& device, Precision precision);

  /// Enqueues copying the potentials of the shard's next forces into its state. The accelerations stay as
  /// they are.
  void take_potentials(const Shard& state);

  /// Waits for the sums. The shard's forces must include potentials, and its external column must have been
  /// measured.
  ExactTotals sum(const Shard& state) {
    return sum(state, state[Column::position], state[Column::velocity], state.has(Column::external));
  }
  /// Does the same with other masses and velocities for its rows, and with the external potentials or
  /// without.
  ExactTotals sum(const Shard& state, const cl::Buffer& positions, const cl::Buffer& velocities,
                  bool external);

 private:
  const Device& device_;
  cl::Program program_;
  cl::Kernel sum_particles_;
  PartialSums partial_sums_;
  cl::Kernel take_potentials_;
  GrowingBuffer partials_;
};

}  // namespace polyglow
