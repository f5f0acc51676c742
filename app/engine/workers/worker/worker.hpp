#pragma once

#include "app/engine/workers/interop/pairing.hpp"
#include "app/engine/workers/placement/worker_plan.hpp"
#include "app/engine/workers/worker/analysis_part.hpp"
#include "app/engine/workers/worker/stepping_part.hpp"

namespace polyglow {

/// One device's contexts, its share of the particles, and the parts that work on them. It is made, used and
/// destroyed on one thread. The environment, the exchange and the lock must outlive it.
class Worker {
 public:
  /// `rank` counts within the process, and `number` within the exchange.
  Worker(std::size_t rank, std::size_t number, const DeviceInfo& info, const WorkerPlan& plan,
         const WorkerEnvironment& environment, const WorkerConfiguration& configuration, Exchange& exchange,
         DeviceLock& device_lock, const Monitor& monitor);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  [[nodiscard]] std::size_t rank() const { return rank_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] const Shard& shard() const { return *particles_.shard; }
  [[nodiscard]] WorkerReport report() const;
  /// Throws unless every kernel that it launched has run.
  void check_launches() const { device_.check_launches(); }

  /// Keeps its contexts and compiled kernels for another system of the same precision, which must be loaded
  /// next.
  void reconfigure(const WorkerConfiguration& configuration);
  /// Uploads its share.
  void load(const WorkerLoad& load);
  /// Returns those of the wanted particles that are its own. `input_indices` must be sorted. With `as_drawn`,
  /// they have the smoothing lengths of a picture.
  std::vector<SampledParticle> sample(std::span<const std::size_t> input_indices, bool as_drawn);
  std::vector<glm::dvec4> sample_strided(std::size_t stride, std::size_t count) {
    return sampler_.pick_strided(shard(), stride, count);
  }

  DrawingPart& drawing() { return drawing_; }
  WorkerScheduler& scheduler() { return scheduler_; }
  /// These three parts exist only if the configuration has physics.
  ForcePart& forces() { return forces_.value(); }
  SteppingPart& stepping() { return stepping_.value(); }
  AnalysisPart& analysis() { return analysis_.value(); }

 private:
  std::size_t rank_;
  std::size_t number_;
  Exchange& exchange_;
  WorkerConfiguration configuration_;
  Pairing pairing_;  ///< Its contexts outlive all the members that follow.
  const Device& device_;
  KernelForm form_;
  WorkerParticles particles_;
  Sampler sampler_;
  DrawingPart drawing_;
  WorkerScheduler scheduler_;
  std::optional<ForcePart> forces_;
  std::optional<SteppingPart> stepping_;
  std::optional<AnalysisPart> analysis_;
};

}  // namespace polyglow
