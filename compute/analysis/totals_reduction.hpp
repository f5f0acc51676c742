#pragma once

#include "compute/analysis/exact_totals.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// Reduces a share's energy and momentum on its device, which outlives it.
class TotalsReduction {
 public:
  TotalsReduction(const Device& device, Precision precision);

  /// Enqueues giving the state the potentials of its next forces. Its accelerations stay.
  void take_potentials(const Shard& state);

  /// The state's forces must include potentials, and its outside column be measured.
  ExactTotals sum(const Shard& state);

 private:
  const Device& device_;
  cl::Program program_;
  cl::Kernel sum_particles_;
  cl::Kernel sum_items_;
  cl::Kernel take_potentials_;
};

}  // namespace polyglow
