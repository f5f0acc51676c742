#pragma once

#include <stop_token>
#include <utility>

#include "app/engine/frames/layer_renderer.hpp"
#include "app/engine/playback/snapshot_interval.hpp"
#include "app/engine/workers/device_lock.hpp"
#include "app/engine/workers/fault_policy.hpp"
#include "app/engine/workers/interop/pairing.hpp"
#include "app/engine/workers/placement/worker_plan.hpp"
#include "compute/analysis/rounding_check.hpp"
#include "compute/analysis/totals_reduction.hpp"
#include "compute/device/monitor/stopwatch.hpp"
#include "compute/domain/balancer.hpp"
#include "compute/gravity/direct/exact_sum.hpp"
#include "compute/integrate/integrator.hpp"
#include "compute/integrate/stepper.hpp"
#include "compute/splat/interpolation.hpp"
#include "compute/splat/neighbourhood.hpp"
#include "compute/splat/picking.hpp"

namespace polyglow {

/// What all workers of a simulation have in common. What it refers to outlives them.
struct WorkerConfiguration {
  ProgramCache& programs;
  FrameChannel& frames;
  std::optional<NativeGl> compositor;
  const Palette& palette;
  Units units;
  Gravity gravity;
  Cluster& cluster;
  FaultPolicy fault_policy{};
  std::shared_ptr<void> owner{};  ///< Of the programs and the palette, for a hung worker that wakes.
  Parameters
      parameters{};  ///< For the surroundings and the tolerance. A user's force counts once it is rehearsed.
  std::size_t count = 0;
};

/// One device's contexts, share and kernels. It is made, used and destroyed on one thread.
///
/// Calls marked collective must be made on every worker. Those that take a stop token return false if they
/// were abandoned, and leave the state as it was. Time steps are in device units.
class Worker final : private LaunchScheduler {
 public:
  /// `rank` counts within the process, and `number` within the exchange.
  Worker(std::size_t rank, std::size_t number, const DeviceInfo& info, const WorkerPlan& plan,
         const WorkerConfiguration& configuration, Exchange& exchange, DeviceLock& device_lock,
         const Monitor& monitor = {});
  ~Worker() override;

  [[nodiscard]] std::size_t rank() const { return rank_; }
  /// Throws unless every kernel that it launched has run.
  void check_launches() const { device_.check_launches(); }
  [[nodiscard]] WorkerReport report() const;
  /// Since the last call.
  WorkTime take_effort() { return std::exchange(effort_, {}); }

  /// Keeps its contexts and compiled kernels for another system of the same precision and screen, which must
  /// be loaded next.
  void refit(std::shared_ptr<const WorkerConfiguration> configuration);
  /// Partitions have a share for each worker of the exchange. `smoothed` says that the state has smoothing
  /// lengths.
  void load(const HostState& state, const Partition& partition, std::uint64_t step, bool smoothed = false);
  /// Shows a part of the way from the state that was just loaded, which is the passage's first.
  void load_interval(std::shared_ptr<const SnapshotInterval> interval, const Partition& partition,
                     double phase);
  void set_phase(double phase);
  /// Moves to other shares during the next steps. Returns false if they must be loaded instead.
  bool aim(const Partition& partition);
  /// Copies its rows to the host's state, from row `first`.
  void store(HostState& state, std::size_t first) const { state_->download(state, first); }

  /// Builds what a force of the user's needs, and returns the complaint if that cannot be done.
  std::optional<std::string> rehearse(const UserForce& force);
  /// Uses that force from now on.
  void adopt_force(const UserForce& force);

  /// The next step is the `number`th since the `epoch`.
  void set_clock(double epoch, std::uint64_t number) { beat_ = {0, epoch, number}; }
  void set_tolerance_scale(double scale) { tolerance_scale_ = scale; }
  /// Collective: finds the forces and potentials at the state's positions, and changes no state.
  bool find_forces(const std::stop_token& stop);
  /// Gives the state those forces. With the tree, particles may change workers.
  void adopt_forces(bool and_smoothing);
  /// Gives it only the potentials, so that no later step changes.
  void adopt_potentials();

  /// At a time of the input's.
  void measure_outside(double time) { integrator_->measure_outside(*state_, time); }
  /// The state's forces must include potentials, and the outside be measured.
  ExactTotals sum() { return totaliser_.sum(*state_); }
  /// Those of the rising `input_indices` that are its own.
  std::vector<SampledParticle> pick(std::span<const std::size_t> input_indices, bool as_drawn = false) {
    return sampler_.pick(*state_, input_indices, as_drawn ? &drawn_lengths() : nullptr);
  }
  /// Sets the smoothing lengths with which it draws its particles, by input index.
  void copy_lengths(std::span<float> lengths);
  std::optional<Hit> point_at(const View& view, glm::dvec2 pixel, const std::vector<float>& handicaps);
  /// Of its own particles. Needs fp32.
  std::optional<ExactPulls> pulls(std::span<const SampledParticle> samples, const std::stop_token& stop);
  /// Collective: how much longer single precision will do for its particles. It changes no state.
  std::optional<Headrooms> check_rounding(double time_step, const std::stop_token& stop);
  /// Collective: does all of a step but change the state. Unless the stepping is shared, it can do several.
  bool prepare_step(double time_step, const std::stop_token& stop, std::size_t steps = 1);
  void commit_step(double time_step);
  /// Collective: takes whole shared steps without waiting for the device between them.
  void run_steps(std::size_t steps, double time_step);
  /// Of the steps since the last call.
  std::optional<Overflow> take_alarm() { return device_exchange_ ? integrator_->take_alarm() : std::nullopt; }
  /// Of the steps that the next such call is for. Bodies that every worker moves count for the first alone.
  [[nodiscard]] UnresolvedSteps unresolved() const;
  /// Of its particles, since the last call.
  std::uint64_t take_particle_steps() { return std::exchange(particle_steps_, 0); }

  /// Sets the sample for smoothing lengths, which it cannot take itself unless the solver shares positions.
  void set_sample(std::span<const SampledParticle> sample);

  /// Starts this worker's layer, if a ticket is out.
  void begin_frame();
  /// Publishes a layer that was started. Returns whether there was one.
  bool finish_frame();

 private:
  [[nodiscard]] double launch_seconds() const override;
  Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) override;
  void carry() override;
  void prepared() override;

  [[nodiscard]] std::unique_ptr<Integrator> make_integrator(Parameters parameters) const;
  void serve_frame();
  const cl::Buffer& drawn_lengths();
  void commit(double time_step);
  void resample();
  bool solve_step(double time_step);
  bool solve(bool afresh);
  [[nodiscard]] double waited_seconds() const;
  double take_busy_seconds();
  template <typename Work>
  bool timed(std::size_t steps, const Work& work);

  std::size_t rank_;
  std::size_t number_;
  std::shared_ptr<const WorkerConfiguration> configuration_;
  Exchange& exchange_;
  DeviceLock& device_lock_;
  Pairing pairing_;  ///< Outlives all that follows.
  const Device& device_;
  std::optional<LayerRenderer> renderer_;
  std::optional<Neighbourhood> neighbourhood_;  ///< While it draws a state that has no smoothing lengths.
  std::shared_ptr<const SnapshotInterval> interval_;
  std::optional<Interpolation> interpolation_;
  KernelForm form_;
  std::unique_ptr<Solver> solver_;
  std::optional<ExactSum> checker_;
  std::unique_ptr<Integrator> integrator_;
  std::unique_ptr<Integrator> rehearsed_;
  std::unique_ptr<Stepper> stepper_;  ///< Unless the stepping is shared.
  TotalsReduction totaliser_;
  Sampler sampler_;
  std::vector<std::size_t> members_;               ///< The workers that have a share.
  std::optional<DeviceExchange> device_exchange_;  ///< If this is one of them.
  std::optional<Shard> state_;
  std::uint64_t step_ = 0;
  StepClock beat_;
  std::size_t prepared_steps_ = 0;
  std::uint64_t particle_steps_ = 0;
  double tolerance_scale_ = 1;

  std::stop_token stop_;
  std::optional<FrameRequest> drawing_;
  bool handing_over_ = false;  ///< False for the dark layer of an empty share.
  std::optional<Stopwatch> since_frame_;
  WorkerReport report_;
  WorkTime effort_;
  Stopwatch life_;
  double drawn_seconds_ = 0;
  double drawn_while_waiting_ = 0;
  double queued_seconds_ = 0;  ///< At the turnstile.
  double booked_seconds_ = 0;  ///< How much of its life was busy, when that was last taken.
};

}  // namespace polyglow
