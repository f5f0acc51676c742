#pragma once

#include "compute/device/launch/kernel_form.hpp"
#include "compute/device/launch/launch_pacer.hpp"
#include "compute/gravity/solver.hpp"
#include "compute/particles/sampler.hpp"

namespace polyglow {

/// The pull on each of some particles, in integers: all the x, then the y, then the z. Adding those of
/// several workers, with wrap-around, gives the same bits for any split.
using ExactPulls = std::vector<std::uint64_t>;

/// Checks an approximate solver's forces against direct summation, in fp32, with any residues. The device
/// outlives it.
class ExactSum {
 public:
  ExactSum(const Device& device, const Gravity& gravity, KernelForm form);

  /// The pull of the worker's own particles. Returns nothing if abandoned.
  std::optional<ExactPulls> pulls(const Shard& state, std::span<const SampledParticle> samples,
                                  LaunchScheduler& scheduler) {
    return pulls(state[Column::position], state[Column::position_residue], state, samples, scheduler);
  }
  /// Likewise, if they were at these positions.
  std::optional<ExactPulls> pulls(const cl::Buffer& positions, const cl::Buffer& residues, const Shard& state,
                                  std::span<const SampledParticle> samples, LaunchScheduler& scheduler);

 private:
  const Device& device_;
  Gravity gravity_;
  bool vectors_;
  cl::Program program_;
  cl::Kernel add_pulls_;
  cl::Kernel add_segments_;
  LaunchPacer pacer_;
};

std::size_t exact_pulls_size(std::size_t samples);

/// Of the specimen at that place.
glm::dvec3 exact_acceleration(const SampledParticle& specimen, std::size_t place, const ExactPulls& pulls,
                              const Gravity& gravity);

/// `parts` holds one or more others, end to end.
void add_pulls(ExactPulls& total, std::span<const std::uint64_t> parts);

/// The relative error of each specimen's acceleration, given the pulls of all particles.
std::vector<double> force_errors(std::span<const SampledParticle> samples, const ExactPulls& pulls,
                                 const Gravity& gravity);

}  // namespace polyglow
