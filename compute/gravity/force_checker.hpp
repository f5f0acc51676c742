#pragma once

#include "compute/gravity/kernel_form.hpp"
#include "compute/gravity/launch_pacer.hpp"
#include "compute/gravity/sampler.hpp"
#include "compute/gravity/solver.hpp"

namespace polyglow {

/// The pull on each of some particles, in integers: all the x, then the y, then the z. Adding those of
/// several workers, with wrap-around, gives the same bits for any split.
using ExactPulls = std::vector<std::uint64_t>;

/// Checks an approximate solver's forces against direct summation, in fp32, with any residues. The device
/// outlives it.
class ForceChecker {
 public:
  ForceChecker(const Device& device, const Gravity& gravity, KernelForm form);

  /// The pull of the worker's own particles. Returns nothing if abandoned.
  std::optional<ExactPulls> pulls(const DeviceState& state, std::span<const Specimen> specimens,
                                  Interlude& interlude) {
    return pulls(state[Column::position], state[Column::position_residue], state, specimens, interlude);
  }
  /// Likewise, if they were at these positions.
  std::optional<ExactPulls> pulls(const cl::Buffer& positions, const cl::Buffer& residues,
                                  const DeviceState& state, std::span<const Specimen> specimens,
                                  Interlude& interlude);

 private:
  const Device& device_;
  Gravity gravity_;
  bool vectors_;
  cl::Program program_;
  cl::Kernel add_pulls_;
  cl::Kernel add_segments_;
  LaunchPacer pacer_;
};

std::size_t exact_pulls_size(std::size_t specimens);

/// Of the specimen at that place.
glm::dvec3 exact_acceleration(const Specimen& specimen, std::size_t place, const ExactPulls& pulls,
                              const Gravity& gravity);

/// `parts` holds one or more others, end to end.
void add_pulls(ExactPulls& total, std::span<const std::uint64_t> parts);

/// The relative error of each specimen's acceleration, given the pulls of all particles.
std::vector<double> force_errors(std::span<const Specimen> specimens, const ExactPulls& pulls,
                                 const Gravity& gravity);

}  // namespace polyglow
