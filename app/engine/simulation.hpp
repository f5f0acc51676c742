#pragma once

#include "app/engine/particle_system.hpp"
#include "app/engine/run/replay.hpp"
#include "app/engine/run/saved_state.hpp"
#include "compute/model/analysis/analysis.hpp"
#include "compute/settings/automatic/choice.hpp"

namespace polyglow {

/// A system that moves under gravity. It holds the clock, advances it, and takes changes of the settings.
/// ParticleSystem says who may call it, and what a loss of workers or a cluster means for a call.
///
/// A call that takes steps or measures throws NotFinite if the numbers overflow, and Inaccurate if automatic
/// steps cannot hold the errors. The simulation is then at an earlier step, and can go on.
class Simulation final : public ParticleSystem {
 public:
  /// Starts the workers. With no screen they make no GL context. It goes on from the input's restart, bit for
  /// bit if that was made under the same forces.
  Simulation(Snapshot input, const Parameters& parameters, std::vector<DeviceInfo> devices,
             const WorkerPlan& plan, const std::optional<Screen>& screen = std::nullopt,
             Cluster& cluster = single_process(), FaultPolicy fault_policy = {});
  ~Simulation() override;

  [[nodiscard]] std::uint64_t step() const override { return state_.step(); }
  [[nodiscard]] double time() const override { return state_.run.clock.time; }
  [[nodiscard]] const Clock& clock() const { return state_.run.clock; }
  /// Returns the lead of a View that shows the system a part of a step later.
  [[nodiscard]] double lead_for(double part) const;
  [[nodiscard]] const Parameters& parameters() const { return state_.parameters(); }
  [[nodiscard]] const RunState& run_state() const { return state_.run; }
  [[nodiscard]] const RunStatistics& statistics() const { return state_.statistics; }
  [[nodiscard]] const ErrorControl& errors() const { return errors_; }
  /// The steps of single particles in a recent step of the system. Before the first, it is the number of
  /// particles.
  [[nodiscard]] double particle_steps_per_step() const {
    return statistics().particle_steps_per_step > 0 ? statistics().particle_steps_per_step
                                                    : static_cast<double>(count());
  }
  /// The number of particles that attract others.
  [[nodiscard]] std::size_t sources() const {
    return parameters().self_gravity ? state_.model().massive_count : 0;
  }

  /// Takes from 1 to `steps` steps, as many as fit in a short time, and returns how many. If stopped it
  /// returns 0, with the state as it was.
  std::size_t advance(std::size_t steps, const std::stop_token& stop = {});
  /// Does the same towards a time. The last step is shortened to meet it, and from then on this returns 0.
  /// It also returns 0 if the run is moving away from that time: see head_for().
  std::size_t advance_towards(double end, std::size_t steps, const std::stop_token& stop = {});

  // These change no later step.

  /// Checks the errors since the last check, as at the end of a run.
  void check_errors(const std::stop_token& stop = {});
  /// Returns the energy and the momentum, or nothing if stopped. With direct summation it costs a force
  /// evaluation.
  std::optional<Totals> measure(const std::stop_token& stop = {});
  /// Returns the 99th percentile of the forces' relative error in a sample. Returns nothing for an exact
  /// solver, or if stopped.
  std::optional<double> force_error(const std::stop_token& stop = {});
  /// Returns the angular momentum, the centre and the Lagrangian radii. The particles stay on the devices.
  Structure structure();
  /// Measures each component, and the orbits of a few bodies. Returns nothing if stopped.
  std::optional<Analysis> analyse(const AnalysisRequest& request, const std::stop_token& stop = {});
  /// These return this process's slice. Before the first step, the particles are the input's own.
  Particles particles();
  std::vector<Force> forces();
  std::optional<Capture> capture() override;

  /// Returns this step in a form that restore() takes. It changes no later step.
  SavedState save_state();
  /// About how long that takes.
  [[nodiscard]] double seconds_to_save() const { return state_.store().seconds_for_new_copy(); }
  /// The input that reset() returns to.
  [[nodiscard]] const Snapshot& origin() const { return *origin_; }

  // If one of these changes cannot work, it throws, and the simulation goes on as it was.

  /// Goes on with other parameters, with the bits of a run that resumes from a checkpoint of this step.
  void retune(const Parameters& parameters);
  /// Does the same with all that the request gives, and chooses the rest again from the present state.
  void change(const Request& request);
  /// Makes the steps from now on go backwards in time, or forwards.
  void set_backwards(bool backwards);
  /// Makes them go towards that time, unless it is the present.
  void head_for(double end) {
    if (end != time()) set_backwards(end < time());
  }
  /// Adds to the velocities, in input order. The energy that this gives the particles does not count as an
  /// error. The input must not be divided among ranks.
  void kick(std::span<const glm::dvec3> changes);
  /// Goes on with another user's force, or with other values of its parameters.
  void set_force(const UserForce& force);
  /// Starts anew from another input on the same workers, with the bits of a new simulation. Automatic
  /// settings are chosen again for it.
  void replace(Snapshot input);
  /// Goes to a state that was saved since the last reset() or replace(), with the settings that it had.
  void restore(const SavedState& saved);
  /// Returns to the input, with the present settings.
  void reset();
  /// Starts to draw, as if it had been made with this screen.
  void attach(const Screen& screen);

 private:
  [[nodiscard]] Footprint footprint() const override { return state_.footprint(); }
  void start_workers() override { state_.start_workers(); }
  std::function<void()> roll_back() override { return replay_.roll_back(); }
  [[nodiscard]] std::optional<Capture> recovery_copy(Communicator& ranks) const override {
    return state_.store().common_copy(ranks).to_write(ranks);
  }
  void store() override { state_.download(); }
  void redistribute() override { state_.redistribute(); }

  void guarded(const std::function<void()>& action);
  std::size_t take_steps(const std::function<std::size_t()>& take_batch);
  Capture current_state();
  [[nodiscard]] Hardware hardware() const;
  [[nodiscard]] Parameters untightened() const;
  void restart_from(std::shared_ptr<const Snapshot> input, const Parameters& parameters);
  void switch_model(RunModel model, const std::function<void()>& set_state);

  std::shared_ptr<const Snapshot> origin_;  ///< The input that reset() returns to.
  Parameters first_parameters_;             ///< The parameters before any tightening.
  bool retuned_ = false;                    ///< Whether they were changed since the origin was started.
  DistributedState state_;
  ForceControl forces_;
  ErrorControl errors_;
  StepLoop steps_;
  Replay replay_;
};

}  // namespace polyglow
