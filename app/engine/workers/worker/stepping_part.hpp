#pragma once

#include "app/engine/workers/worker/force_part.hpp"
#include "compute/integrate/stepper.hpp"

namespace polyglow {

/// Some consecutive steps of the system.
struct StepBatch {
  StepClock first;
  std::size_t steps = 1;
  double tolerance_scale = 1;  ///< The factor from the solver's last calibration.
};

/// What one worker found in a batch of steps.
struct StepResult {
  std::optional<Overflow> overflow{};
  UnresolvedSteps unresolved{};
  std::uint64_t particle_steps = 0;  ///< The steps that its particles took, all together.
};

/// The part of a worker that advances its particles. Only the worker's thread may use it. All that its
/// constructor refers to must outlive it. Calls marked collective must be made on every worker.
class SteppingPart {
 public:
  /// If the physics has a user's force, compile_force() and adopt_force() must be called before any step.
  SteppingPart(const Device& device, const WorkerConfiguration& configuration, WorkerParticles& particles,
               ForcePart& forces, WorkerScheduler& scheduler, DrawingPart& drawing);

  /// Call it when the worker has loaded that share of the state. See WorkerLoad::bodies.
  void shard_loaded(const std::optional<HostState>& bodies, Share share);

  /// Compiles the kernels for a user's force without using them yet. Returns the compiler's error, if there
  /// is one.
  std::optional<std::string> compile_force(const UserForce& force);
  /// Uses the force that was just compiled, from the next step on.
  void adopt_force(const UserForce& force);
  /// Writes the external forces into the shard, at a time in the input's units.
  void measure_external(double time) { kernels_->external().measure(*particles_.shard, time); }

  /// Collective. Does all of a batch but change the state. Shared steps can be prepared only one at a time.
  /// Returns false if it was abandoned.
  bool prepare(const StepBatch& batch, const std::stop_token& stop);
  /// Counts the prepared steps of single particles that were too long.
  [[nodiscard]] UnresolvedSteps unresolved() const;
  /// Drops the prepared steps.
  void discard();
  /// Makes the prepared steps the state.
  StepResult commit(const StepBatch& batch);
  /// Collective. Takes shared steps without waiting for the device between them. They cannot be abandoned.
  StepResult run(const StepBatch& batch);

 private:
  [[nodiscard]] std::unique_ptr<StepKernels> make_kernels(const Parameters& parameters) const;
  [[nodiscard]] Stepper::Job job_for(const StepBatch& batch) const;
  void renew_drawing_sample();
  StepResult take_result(std::uint64_t particle_steps);

  const Device& device_;
  const Units& units_;
  const Physics& physics_;
  WorkerParticles& particles_;
  ForcePart& forces_;
  WorkerScheduler& scheduler_;
  DrawingPart& drawing_;
  std::unique_ptr<StepKernels> kernels_;
  std::unique_ptr<StepKernels> compiled_;  ///< The result of compile_force(), until it is adopted.
  std::unique_ptr<Stepper> stepper_;       ///< It is null on a worker with no share.
};

}  // namespace polyglow
