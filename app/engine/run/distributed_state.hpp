#pragma once

#include "app/engine/frames/frame_publisher.hpp"
#include "app/engine/recovery/recovery_store.hpp"
#include "app/engine/run/run_model.hpp"

namespace polyglow {

/// What is known of the present step. It is forgotten when the particles move.
struct Measurements {
  std::optional<Totals> totals;
  std::optional<double> force_error;
};

struct RunStatistics {
  double seconds_per_step =
      0;  ///< In the last call that found forces, or 0 if the present workers have found none.
  std::uint64_t particle_steps = 0;  ///< The steps that single particles have taken here, all together.
  double particle_steps_per_step =
      0;  ///< How many of those one step of the system had lately, or 0 before the first.
  double keeping_seconds = 0;  ///< All the time spent on recovery copies.
};

/// The state of a run: its particles on the workers, its clock and counters, and the recovery copy on the
/// host. It moves the state between the host and the workers, and changes no particle itself. The workers and
/// the publisher must outlive it.
class DistributedState {
 public:
  /// Starts from the model's input, on the host only.
  DistributedState(Deployment& workers, FramePublisher& publisher, RunModel model);

  [[nodiscard]] const RunModel& model() const { return model_; }
  [[nodiscard]] const Physics& physics() const { return model_.physics; }
  [[nodiscard]] const Parameters& parameters() const { return model_.physics.parameters; }
  [[nodiscard]] std::uint64_t step() const { return run.clock.step; }
  [[nodiscard]] double scale_factor() const { return parameters().box.scale_factor_at(run.clock.time); }
  [[nodiscard]] Footprint footprint() const;
  /// The present step, as the publisher takes it.
  [[nodiscard]] Instant instant() const;
  [[nodiscard]] RecoveryStore& store() { return store_; }
  [[nodiscard]] const RecoveryStore& store() const { return store_; }

  // These change only the host's side. Workers must load the state next.

  /// Takes another model, and returns the old one. Call restart_from_input() or restart_from() next, unless
  /// only the palette differs.
  RunModel exchange_model(RunModel model);
  void restart_from_input();
  /// Makes this the recovery copy, with residues or without, and returns to it.
  void restart_from(HostState state, RunState run_state, bool extended);
  /// Does the same with a state that this model has had before.
  void return_to(std::shared_ptr<const HostState> state, const RunState& run_state);
  /// Returns to the recovery copy and its parameters. The log of what was done since stays in the store.
  void roll_back();

  // These give the workers the recovery copy. Each does what the next one does, and more.

  void start_workers();
  /// Has the running workers compile the model's kernels.
  void reconfigure_workers();
  /// Divides the particles anew, by the plan.
  void redistribute();
  void load();

  /// Says that the workers' particles now differ from the recovery copy.
  void mark_changed() { copy_is_current_ = false; }
  /// Makes the workers' particles the recovery copy, unless they already are.
  void download();
  /// Does the same in the course of stepping, and counts the time.
  void keep_copy();
  /// Whether it is time for that. All processes get the same answer.
  [[nodiscard]] bool copy_is_due() const;

  /// Returns the workers' particles, and leaves the recovery copy as it is, since that may have to be one
  /// that passed a check.
  std::shared_ptr<const HostState> separate_copy();

  /// Goes on with another time step or tolerance, and this state of the run. No particle leaves its device:
  /// unless the recovery copy is of this very step, the change is logged for a replay.
  void change_steps(const Parameters& parameters, const RunState& run_state);
  /// Goes on with another version of the user's force. If it does not compile, this throws InputError and the
  /// old one holds.
  void change_user_force(const UserForce& force);

  RunState run;
  Measurements measured;
  RunStatistics statistics;
  /// Steps before this one do not show what the present shares cost.
  std::uint64_t first_typical_step = 0;

 private:
  [[nodiscard]] WorkerConfiguration configuration() const {
    return {model_.units, model_.palette, model_.physics};
  }
  void install(const UserForce& force);

  Deployment& workers_;
  FramePublisher& publisher_;
  RunModel model_;
  RecoveryStore store_;
  bool copy_is_current_ = true;
};

}  // namespace polyglow
