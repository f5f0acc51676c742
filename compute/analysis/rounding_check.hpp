// Whether a run in single precision needs the residues of kernels/common/extended.h.
#pragma once

#include "compute/gravity/gravity.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// The histograms of kernels/analysis/rounding.cl. Those of several workers add up, and lead to the same
/// decision for any split.
using Headrooms = std::array<cl_uint, std::size_t{2} * HEADROOM_BINS>;

/// Measures how far the rounding of single precision is from mattering, for every particle of a worker. The
/// device outlives it.
class RoundingCheck {
 public:
  explicit RoundingCheck(const Device& device);

  /// Call it after ForceEvaluator::find_neighbours(). The time step is in device units. The typical
  /// acceleration is that of a periodic box, and otherwise 0.
  Headrooms measure(const Shard& state, const Gravity& gravity, double time_step,
                    double typical_acceleration);

 private:
  const Device& device_;
  cl::Kernel count_headrooms_;
  cl::Buffer bins_;
};

struct PrecisionChoice {
  bool extended = false;
  std::uint64_t steps = 0;  ///< The number of steps for which the choice holds.
};

/// Chooses from the histograms of all workers, for a system of `count` particles.
PrecisionChoice choose_precision(std::span<const Headrooms> parts, const Gravity& gravity, std::size_t count);

}  // namespace polyglow
