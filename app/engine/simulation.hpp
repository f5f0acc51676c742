#pragma once

#include <stop_token>

#include "app/engine/failure.hpp"
#include "app/engine/frames/frame_channel.hpp"
#include "app/engine/recovery/capture.hpp"
#include "app/engine/recovery/recovery_store.hpp"
#include "app/engine/workers/fault_policy.hpp"
#include "app/engine/workers/placement/decomposition.hpp"
#include "app/engine/workers/placement/worker_plan.hpp"
#include "app/engine/workers/worker_report.hpp"
#include "compute/analysis/exact_totals.hpp"
#include "compute/device/device_list.hpp"
#include "compute/integrate/overflow.hpp"
#include "compute/particles/host_state.hpp"
#include "compute/settings/automatic/choice.hpp"
#include "compute/settings/automatic/error_check.hpp"
#include "compute/splat/palette.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

class WorkerPool;
struct StepClock;
struct SnapshotInterval;
struct PrecisionChoice;
struct SampledParticle;
struct WorkerConfiguration;

/// Where a simulation's workers send their layers. Both the board and the context outlive the simulation.
struct Screen {
  FrameChannel& frames;
  NativeGl compositor;
};

/// An error beyond the limit, in a run whose steps the user has had a say in.
struct ErrorWarning {
  ErrorFinding::Kind kind = ErrorFinding::Kind::energy;
  std::uint64_t step = 0;
  double time = 0;
  double error = 0;
  std::string words;

  bool operator==(const ErrorWarning&) const = default;
};

/// One system, spread over any number of workers. One thread at a time calls it, and calls block.
/// Everything is in the input's units and order.
///
/// If workers fail or hang, a call takes longer and has the same result: the others take over the kept state,
/// and repeat the steps since. When too few are left, every call throws. A call that takes steps or measures
/// throws NotFinite if the numbers overflow. It checks its errors at fixed steps, tightens automatic steps as
/// they grow, and throws Inaccurate if that does not hold them.
///
/// In a cluster, each process makes one from the same input, with a plan of its own, and makes the same
/// calls. All get the same answers, and a stop that any of them asks for holds for all.
class Simulation {
 public:
  /// Starts the workers. With no screen they make no GL context. It goes on from the input's restart, bit for
  /// bit if that suits the parameters.
  Simulation(Snapshot input, const Parameters& parameters, std::vector<DeviceInfo> devices,
             const WorkerPlan& plan, const std::optional<Screen>& screen = std::nullopt,
             Cluster& cluster = lone_process(), FaultPolicy fault_policy = {});
  ~Simulation();

  /// Moves the state, bit for bit, to other workers or shares. If they cannot start, it throws and the old
  /// ones go on.
  void deploy(const WorkerPlan& plan);
  /// Starts anew from another input, on the same workers, with the bits of a new simulation. What is
  /// automatic is made to suit it. If that cannot work, it throws and the old state holds.
  void replace(Snapshot input);
  /// Starts to draw, as if it had been made with this screen.
  void attach(const Screen& screen);
  /// Returns to the input.
  void reset();
  /// Goes on with other parameters, as from a checkpoint. If they cannot work, it throws and the old ones
  /// hold.
  void retune(const Parameters& parameters);
  /// Likewise with all that is now given, and the rest chosen again from the present state.
  void change(const Request& request);
  /// Goes on with another force of the user's, or other values of its knobs. If it does not compile, this
  /// throws InputError and the old one holds.
  void set_force(const UserForce& force);

  /// Shows a part of the way between two snapshots, in place of its own state, and must take no step
  /// afterwards. It needs the direct solver in single precision, and a passage in its units.
  void play(const std::shared_ptr<const SnapshotInterval>& interval, double phase);

  /// Takes from 1 to `steps` steps, as many as fit in a moment, and returns how many. If stopped it returns
  /// 0, with the state as it was.
  std::size_t advance(std::size_t steps, const std::stop_token& stop = {});
  /// Likewise towards a time, which the last step is shortened to meet.
  std::size_t advance_towards(double end, std::size_t steps, const std::stop_token& stop = {});

  /// Checks the errors since the last check, as at the end of a run. It changes no later step.
  void check_errors(const std::stop_token& stop = {});
  /// Changes no later step. With the direct solver it costs a force evaluation.
  /// Returns nothing if stopped. Throws if the state is not finite.
  std::optional<Totals> measure(const std::stop_token& stop = {});
  /// The 99th percentile of the relative error of the state's forces, over a fixed sample of 2,048 particles,
  /// against direct summation. Returns nothing for the direct solver, or if stopped.
  std::optional<double> force_error(const std::stop_token& stop = {});
  /// Before the first step, the input itself.
  Particles particles();
  /// Only the leader of a cluster gets it.
  std::optional<Capture> capture();
  std::vector<Force> forces();
  /// From the tree solver, once it has run; otherwise 0.
  std::vector<double> smoothing_lengths();
  /// The positions of a fixed sample of the particles that shine, and of any trails.
  std::vector<glm::dvec3> landmarks();
  /// The same particles, as they were in the input.
  [[nodiscard]] std::vector<glm::dvec3> initial_landmarks() const;
  /// Of rising input indices. Densities need a screen.
  Readings read(std::span<const std::size_t> input_indices);
  /// Of the landmarks' particles.
  Readings survey();
  /// The smoothing lengths of this process's particles in a picture, in device units.
  std::vector<float> drawn_lengths();
  /// The input index of the particle that a pixel points at, counted from the bottom left.
  std::optional<std::size_t> particle_at(const View& view, glm::dvec2 pixel);
  /// Adds that particle to the moment of every picture.
  void watch(std::optional<std::size_t> input_index);
  /// Of the state as it is now.
  [[nodiscard]] const std::shared_ptr<const FrameInfo>& moment() const { return moment_; }

  [[nodiscard]] std::size_t count() const { return input_->particles.size(); }
  [[nodiscard]] std::uint64_t step() const { return run_state_.clock.step; }
  /// Since the input.
  [[nodiscard]] std::uint64_t steps_taken() const { return step() - first_step_; }
  /// The step's number, but for counting in steps as they were before any tightening.
  [[nodiscard]] double progress() const {
    return progress_origin_.second +
           static_cast<double>(step() - progress_origin_.first) / steps_per_progress_;
  }
  [[nodiscard]] double steps_per_progress() const { return steps_per_progress_; }
  [[nodiscard]] double time() const { return run_state_.clock.time; }
  [[nodiscard]] const ViewSettings& view_settings() const { return origin_->view_settings; }
  [[nodiscard]] const Units& units() const { return units_; }
  [[nodiscard]] const WorkerPlan& plan() const { return plan_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  /// Whether positions and velocities are pairs of floats at present.
  [[nodiscard]] bool extended() const { return run_state_.extended; }
  [[nodiscard]] double tolerance_scale() const { return run_state_.tolerance_scale; }
  /// The totals at the start, once a step has been taken or they have been measured.
  [[nodiscard]] std::optional<Totals> initial_totals() const { return run_state_.initial_totals; }
  /// Of the last call that computed forces, or 0.
  [[nodiscard]] double seconds_per_step() const { return seconds_per_step_; }
  /// How many steps of their own the particles have taken here, all together.
  [[nodiscard]] std::uint64_t particle_steps() const { return particle_steps_; }
  /// How many of those a step had lately, or else the number of particles.
  [[nodiscard]] double particle_steps_per_step() const {
    return evaluations_per_step_ > 0 ? evaluations_per_step_ : static_cast<double>(count());
  }
  /// The particles that pull.
  [[nodiscard]] std::size_t sources() const { return parameters_.self_gravity ? massive_ : 0; }
  /// Of all processes.
  [[nodiscard]] std::vector<WorkerReport> workers() const;
  [[nodiscard]] Cluster& cluster() const { return cluster_; }
  [[nodiscard]] const std::vector<Incident>& incidents() const { return incidents_; }
  /// Since the state was last started or retuned.
  [[nodiscard]] const std::vector<ErrorWarning>& warnings() const { return warnings_; }
  /// At the last check, unless forces do work on the system.
  [[nodiscard]] std::optional<double> energy_error() const { return energy_error_; }
  [[nodiscard]] std::uint64_t tightenings() const { return run_state_.errors.tightenings; }
  /// All the time spent on keeping a state for recovery.
  [[nodiscard]] double keeping_seconds() const { return keeping_seconds_; }

  /// A worker can fail between calls, while it draws. This goes on without it.
  void recover();
  /// This throws its cause instead, or that of the run's end.
  void throw_if_failed() const;

 private:
  /// Where a run was when it lost workers.
  struct Goal {
    RunState run_state;
    bool measured = false;
  };

  // In recovery.cpp.
  void surviving(const std::function<void()>& action);
  void go_back();
  bool fall_back(const WorkersLost& lost);
  void note_incidents(const WorkersLost& lost, std::uint64_t reached);
  void drop_workers(const WorkersLost& lost, std::uint64_t reached);
  [[nodiscard]] std::string rescue() const;
  void catch_up(const Goal& goal);
  void heed(const std::vector<std::optional<Overflow>>& alarms);
  void return_to_kept_state();
  [[noreturn]] void fail_as_not_finite(const std::string& message);

  // In checking.cpp.
  [[nodiscard]] bool checks_errors() const;
  const ErrorCheck& error_check();
  std::vector<WatchedParticle> read_watched();
  bool reject_prepared_steps();
  bool settle_errors(const std::stop_token& stop);
  std::optional<Response> judge_errors(ErrorRecord& record, const std::stop_token& stop);
  void tighten();

  // In looking.cpp.
  [[nodiscard]] std::shared_ptr<const Palette> palette() const;
  Readings take_readings(std::span<const std::size_t> input_indices);
  [[nodiscard]] bool has_trails() const { return all_draw_ && count() <= most_bodies; }
  [[nodiscard]] std::uint64_t trail_stride() const;
  [[nodiscard]] double shown_time() const;
  FrameInfo glance(std::uint64_t at);
  void show(FrameInfo moment);
  void share_sample();

  void restart_from(std::shared_ptr<const Snapshot> input, Parameters parameters);
  void start_pool(const WorkerPlan& plan);
  void refit_pool();
  void install(const UserForce& force);
  void share_out(const WorkerPlan& plan);
  void load();
  void store();
  void keep_state();
  std::shared_ptr<const HostState> stored();
  [[nodiscard]] Footprint footprint() const;
  [[nodiscard]] Parameters untightened() const;
  void start_over();
  void restart_at(HostState state, RunState run_state, bool with_residues);
  void change_precision(const PrecisionChoice& choice);

  // In stepping.cpp.
  std::size_t stepping(const std::function<std::size_t()>& take, const std::stop_token& stop);
  std::size_t approach(double end, std::size_t steps, const std::stop_token& stop);
  std::size_t batch_steps();
  [[nodiscard]] StepClock beat_of(double time_step) const;
  std::size_t prepare_steps(std::size_t steps, const StepClock& beat, const std::stop_token& stop);
  UnresolvedSteps move_pool(std::size_t steps, const StepClock& beat, bool at_once);
  std::size_t take_steps(std::size_t steps, double time_step, const std::stop_token& stop);
  void rebalance(double seconds, std::size_t steps);

  // In measuring.cpp.
  std::vector<SampledParticle> pick(std::span<const std::size_t> input_indices, bool as_drawn = false);
  bool find_forces(double tolerance_scale, const std::stop_token& stop);
  bool settle_tree(const std::stop_token& stop);
  bool settle_forces(const std::stop_token& stop);
  bool settle_precision(const std::stop_token& stop);
  void sum_totals();
  std::optional<double> sample_error(const std::stop_token& stop);

  Cluster& cluster_;
  std::shared_ptr<const Snapshot> origin_;
  std::shared_ptr<const Snapshot> input_;  ///< The origin, unless it was retuned or plays.
  Parameters parameters_;
  Parameters first_parameters_ = parameters_;  ///< Before any tightening.
  std::vector<DeviceInfo> devices_;
  Units units_;
  RecoveryStore recovery_store_;
  bool kept_is_current_ = true;
  std::vector<std::size_t> landmark_indices_;
  FrameChannel unwatched_;
  std::unique_ptr<WorkerConfiguration> configuration_;
  WorkerPlan plan_;
  std::optional<Decomposition> division_;
  std::uint64_t steady_from_ = 0;  ///< Earlier steps do not show what the present shares cost.

  bool all_draw_ = false;  ///< Every process has a screen.
  std::shared_ptr<const SnapshotInterval> interval_;
  double phase_ = 0;
  std::optional<std::size_t> watched_;
  std::deque<TrailMark> trail_;
  std::shared_ptr<const FrameInfo> moment_;

  RunState run_state_;
  std::uint64_t first_step_;
  std::optional<Totals> totals_;
  std::optional<double> force_error_;
  std::optional<ErrorCheck> error_check_;  ///< Made when it is first needed.
  std::optional<double> energy_error_;
  std::vector<ErrorWarning> warnings_;
  std::pair<std::uint64_t, double> progress_origin_;  ///< The step and the progress at the last tightening.
  double steps_per_progress_ = 1;
  double seconds_per_step_ = 0;
  std::size_t massive_ = count_massive(origin_->particles);
  std::uint64_t particle_steps_ = 0;
  double evaluations_per_step_ = 0;
  double keeping_seconds_ = 0;
  std::vector<Incident> incidents_;
  bool surviving_ = false;
  bool default_devices_ = false;
  std::exception_ptr end_;            ///< Why the run cannot go on.
  std::unique_ptr<WorkerPool> pool_;  ///< Uses all of the above, so it is destroyed first.
};

}  // namespace polyglow
