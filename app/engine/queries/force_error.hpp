#pragma once

#include "app/engine/workers/deployment.hpp"

namespace polyglow {

/// Measures the 99th percentile of the relative error of a system's forces, over a fixed sample of 2,048
/// particles. In a periodic box, an error is relative to their rms force where a particle's own is smaller.
/// It finds their true accelerations once, so the particles must not move while it lives. Its calls are
/// collective, and return nothing if they are stopped. The workers and the physics must outlive it.
class ForceErrorSample {
 public:
  enum class Reference : std::uint8_t {
    direct,  ///< The true accelerations are direct sums.
    walk     ///< They come from SampleEvaluator::find_reference().
  };
  /// Returns the reference for a calibration. A direct sum would cost a large system more than its forces do.
  static Reference quickest_for(const Physics& physics) {
    return physics.count * physics.gravity.images() > 100'000 ? Reference::walk : Reference::direct;
  }

  /// The sample is of the particles from the input index `first` on.
  ForceErrorSample(Deployment& workers, const Physics& physics, Reference reference, std::size_t first = 0);

  [[nodiscard]] const std::vector<std::size_t>& indices() const { return indices_; }

  /// Makes the errors in a periodic box relative to at least this acceleration.
  void set_least_size(double size) { least_size_ = size; }
  /// Returns the sample's rms acceleration in the shards, or that least size.
  [[nodiscard]] double typical_size() const;

  /// Returns the error of the forces in the shards.
  std::optional<double> measure(const std::stop_token& stop);
  /// Returns the error of a probe, by a worker that is alone and has its rows in input order.
  std::optional<double> measure(const SampleForces& probed, const std::stop_token& stop);

 private:
  bool sum_directly(const std::vector<SampledParticle>& sample, const std::stop_token& stop);
  bool walk_for(const std::vector<std::vector<SampledParticle>>& by_worker, const std::stop_token& stop);
  void add_far_field(std::span<const SampledParticle> sample);
  [[nodiscard]] double floor_for(const SampleForces& forces) const;
  [[nodiscard]] double error_of(const SampleForces& found) const;

  Deployment& workers_;
  const Physics& physics_;
  Reference reference_;
  std::vector<std::size_t> indices_;
  SampleForces truth_;
  double least_size_ = 0;
};

}  // namespace polyglow
