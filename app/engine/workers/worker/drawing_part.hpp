#pragma once

#include "app/engine/playback/snapshot_interval.hpp"
#include "app/engine/workers/worker/layer_renderer.hpp"
#include "app/engine/workers/worker/worker_configuration.hpp"
#include "app/engine/workers/worker/worker_load.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/splat/interpolation.hpp"
#include "compute/splat/neighbourhood.hpp"
#include "compute/splat/picking.hpp"
#include "compute/splat/tagging.hpp"

namespace polyglow {

/// The part of a worker that draws its particles into a layer, and says what is at a pixel. Only the worker's
/// thread may use it. All that its constructor is given must outlive it.
class DrawingPart {
 public:
  /// Without a route to the compositor it draws nothing. `rank` and `number` are the worker's.
  DrawingPart(const Device& device, const std::optional<Route>& route, FrameChannel& frames,
              const WorkerParticles& particles, std::size_t rank, std::size_t number,
              const WorkerConfiguration& configuration);

  /// Takes the units and the palette of another system of the same precision.
  void reconfigure(const WorkerConfiguration& configuration);
  /// Call it when the shard has been loaded. If the load has a sample, smoothing lengths are estimated from
  /// that.
  void shard_loaded(const WorkerLoad& load, bool has_share);
  /// Says that the shard has the solver's smoothing lengths from now on.
  void use_shard_smoothing() { neighbourhood_.reset(); }
  /// Renews the sample for smoothing lengths, from a buffer of all the system's positions.
  void take_sample(const cl::Buffer& all_positions);
  /// Renews it from particles that the host has gathered.
  void set_sample(std::span<const SampledParticle> sample);

  /// Prepares to move the shard through an interval, whose first state it has just loaded as that share.
  void load_interval(std::shared_ptr<const SnapshotInterval> interval, Share share);
  /// Moves the shard to a fraction of the way through that interval.
  void set_phase(double phase);

  /// The smoothing lengths with which it draws: one float for each row.
  const cl::Buffer& smoothing_lengths();
  /// Writes those into a list of the whole system, by input index.
  void copy_smoothing_lengths(std::span<float> lengths);
  /// Returns its particle that is nearest to a pixel. The `handicaps` are those of point_at().
  std::optional<Hit> particle_at(const View& view, const Marks& marks, glm::dvec2 pixel,
                                 const std::vector<float>& handicaps);
  /// Returns the bits of its particles that the view shows and the query accepts.
  std::vector<std::uint32_t> tagged_by(const TagQuery& query, const View& view, const Marks& marks);

  /// Runs the kernels of this worker's layer, if a frame is requested. The shard may change afterwards.
  void begin_frame();
  /// Publishes a layer that was begun, and returns whether there was one.
  bool finish_frame();
  /// Does both.
  void serve_frame();

  /// Whether it has published a layer within that time.
  [[nodiscard]] bool drew_within(double seconds) const {
    return since_frame_ && since_frame_->seconds() < seconds;
  }
  /// All the time that it has spent in begin_frame().
  [[nodiscard]] double kernel_seconds() const { return kernel_seconds_; }
  /// Fills in the times of drawing.
  void add_to(WorkerReport& report) const;

 private:
  MarkArguments on_device(const Marks& marks, const View& view) {
    return marks_.arguments(marks, view.tags, view.colouring == Colouring::field);
  }

  const Device& device_;
  FrameChannel& frames_;
  const WorkerParticles& particles_;
  std::size_t rank_;
  std::size_t number_;
  Units units_;
  std::shared_ptr<const Palette> palette_;

  MarkBuffers marks_{device_};
  std::optional<LayerRenderer> renderer_;
  std::optional<Neighbourhood> neighbourhood_;  ///< It exists while the shard has no smoothing lengths.
  std::shared_ptr<const SnapshotInterval> interval_;
  std::optional<Interpolation> interpolation_;

  std::optional<FrameRequest> request_;  ///< The frame that has been begun.
  bool has_layer_ = false;               ///< This is false for an empty share, whose layer is dark.
  std::optional<Stopwatch> since_frame_;
  double kernel_seconds_ = 0;
  double readback_seconds_ = 0;
  WorkerTimes recent_;
};

}  // namespace polyglow
