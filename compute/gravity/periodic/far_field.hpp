#pragma once

#include "compute/device/launch/kernel_form.hpp"
#include "compute/gravity/gravity.hpp"
#include "compute/model/cosmology/far_images.hpp"
#include "compute/particles/partial_sums.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// The moments of some particles, as integers. Those of several shards add up, to the same bits for any
/// split.
using FarMoments = std::vector<std::int64_t>;

/// Turns the moments of a whole box into the gravity of its far images, on the host. Any thread may use it.
class FarSeries {
 public:
  /// The box has `count` particles.
  FarSeries(const Gravity& gravity, std::size_t count);

  [[nodiscard]] const FarImages& images() const { return images_; }
  /// The integer that stands for a unit of mass in the moments.
  [[nodiscard]] double scale() const { return scale_; }
  /// Returns the series of the potential, with G. `parts` has one or more sets of moments, end to end.
  [[nodiscard]] std::vector<double> potential(std::span<const std::int64_t> parts) const;
  [[nodiscard]] double mass(std::span<const std::int64_t> parts) const;

 private:
  const FarImages& images_;
  double scale_;
  double gravitational_constant_;
};

/// The kernels of kernels/gravity/periodic/far_field.cl. The device outlives it.
class FarField {
 public:
  FarField(const Device& device, const Gravity& gravity, std::size_t count, KernelForm form);

  /// Waits, and returns the moments of the first `count` of these positions and masses.
  FarMoments sum_moments(const cl::Buffer& positions, std::size_t count);
  /// Takes the moments of all the shards.
  void set_moments(std::span<const std::int64_t> parts);
  [[nodiscard]] float mean_density() const { return mean_density_; }
  /// About the acceleration from all the mass at the distance of the box's side.
  [[nodiscard]] double pull() const { return gravitational_constant_ * mean_density_ * BOX_SIDE; }
  /// Enqueues adding their far field to the next forces of the rows that are due. If those have the
  /// `background` of that mean density, it takes that away.
  void add(const Shard& state, bool background);

 private:
  const Device& device_;
  FarSeries series_;
  double gravitational_constant_;
  Precision precision_;
  std::size_t lanes_;
  cl::Program program_;
  cl::Kernel sum_moments_;
  cl::Kernel add_far_field_;
  PartialSums partial_sums_;
  GrowingBuffer sums_;
  std::array<GrowingBuffer, 2> coefficients_;  ///< They are for forces without the background, and with it.
  float mean_density_ = 0;
};

}  // namespace polyglow
