#pragma once

#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/gravity/force_evaluator.hpp"
#include "compute/particles/partial_sums.hpp"
#include "compute/particles/sampler.hpp"

namespace polyglow {

/// The accelerations of some sampled particles, in fixed point: all the x, then all the y, then all the z.
/// Adding those from several workers, with wrap-around, gives the same bits for any split.
using ExactAccelerations = std::vector<std::uint64_t>;

/// Direct summation for a sample of the particles, against which an approximate solver's forces are checked.
/// Each term is computed in fp32, with any residues, and the terms are summed as integers. The device
/// outlives it.
class ExactSum {
 public:
  ExactSum(const Device& device, const Gravity& gravity, KernelForm form);

  /// The accelerations of the samples from the worker's own particles. Returns nothing if the scheduler
  /// abandons the work.
  std::optional<ExactAccelerations> accelerations(const Shard& state,
                                                  std::span<const SampledParticle> samples,
                                                  LaunchScheduler& scheduler);

 private:
  const Device& device_;
  Gravity gravity_;
  bool vectors_;
  cl::Program program_;
  cl::Kernel sum_accelerations_;
  PartialSums partial_sums_;
  LaunchPacer pacer_;
  GrowingBuffer targets_;
  GrowingBuffer sums_;
};

/// The number of words in the sums for that many samples.
std::size_t exact_sum_size(std::size_t samples);

/// Adds to `total` one or more sums of its size, which `parts` holds end to end.
void add_accelerations(ExactAccelerations& total, std::span<const std::uint64_t> parts);

/// Converts the whole system's sums for a sample to its accelerations, in device units.
std::vector<glm::dvec3> exact_accelerations(std::span<const SampledParticle> samples,
                                            const ExactAccelerations& sums, const Gravity& gravity);

}  // namespace polyglow
