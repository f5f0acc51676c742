#include "app/engine/workers/worker/stepping_part.hpp"

#include "compute/model/input_error.hpp"

namespace polyglow {

SteppingPart::SteppingPart(const Device& device, const WorkerConfiguration& configuration,
                           WorkerParticles& particles, ForcePart& forces, WorkerScheduler& scheduler,
                           DrawingPart& drawing)
    : device_(device),
      units_(configuration.units),
      physics_(*configuration.physics),
      particles_(particles),
      forces_(forces),
      scheduler_(scheduler),
      drawing_(drawing) {
  // A user's force that does not compile is bad input. It must not count as a failure of this worker.
  if (!physics_.parameters.external_forces.force) kernels_ = make_kernels(physics_.parameters);
}

std::unique_ptr<StepKernels> SteppingPart::make_kernels(const Parameters& parameters) const {
  return std::make_unique<StepKernels>(device_, physics_.gravity, physics_.integrator(),
                                       ExternalTable(device_, units_, parameters, physics_.count));
}

void SteppingPart::shard_loaded(const std::optional<HostState>& bodies, Share share) {
  stepper_.reset();
  if (forces_.has_share()) stepper_ = make_stepper(device_, physics_.gravity, bodies, share);
}

std::optional<std::string> SteppingPart::compile_force(const UserForce& force) {
  compiled_.reset();
  if (kernels_ && kernels_->external().has_code_of(force)) return std::nullopt;
  Parameters parameters = physics_.parameters;
  parameters.external_forces.force = force;
  try {
    compiled_ = make_kernels(parameters);
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

void SteppingPart::adopt_force(const UserForce& force) {
  if (compiled_) kernels_ = std::move(compiled_);
  kernels_->external().set_force_parameters(force);
}

Stepper::Job SteppingPart::job_for(const StepBatch& batch) const {
  return {batch.first,        batch.steps, batch.tolerance_scale, *kernels_, forces_.evaluator(),
          forces_.exchange(), scheduler_};
}

bool SteppingPart::prepare(const StepBatch& batch, const std::stop_token& stop) {
  if (!stepper_) return true;
  scheduler_.set_stop(stop);
  return scheduler_.timed(batch.steps, [&] { return stepper_->prepare(*particles_.shard, job_for(batch)); });
}

UnresolvedSteps SteppingPart::unresolved() const {
  return stepper_ ? stepper_->own_part(kernels_->unresolved(), forces_.exchange().self()) : UnresolvedSteps();
}

void SteppingPart::discard() {
  if (stepper_) kernels_->take_overflow();
}

StepResult SteppingPart::commit(const StepBatch& batch) {
  particles_.step += batch.steps;
  if (!stepper_) return {};
  const std::uint64_t particle_steps = stepper_->commit(*particles_.shard, job_for(batch));
  renew_drawing_sample();
  return take_result(particle_steps);
}

StepResult SteppingPart::run(const StepBatch& batch) {
  if (!stepper_) return commit(batch);
  scheduler_.set_stop({});
  std::uint64_t particle_steps = 0;
  scheduler_.timed(batch.steps, [&] {
    for (std::size_t step = 0; step < batch.steps; ++step) {
      const Stepper::Job job = job_for({batch.first.after(step), 1, batch.tolerance_scale});
      stepper_->prepare(*particles_.shard, job);
      ++particles_.step;
      particle_steps += stepper_->commit(*particles_.shard, job);
    }
    renew_drawing_sample();
    return true;
  });
  return take_result(particle_steps);
}

void SteppingPart::renew_drawing_sample() {
  if (const cl::Buffer* all = forces_.evaluator().all_positions(*particles_.shard))
    drawing_.take_sample(*all);
}

StepResult SteppingPart::take_result(std::uint64_t particle_steps) {
  // Taking the overflow clears the counts of unresolved steps, so those are read first.
  const UnresolvedSteps counts = unresolved();
  return {kernels_->take_overflow(), counts, particle_steps};
}

}  // namespace polyglow
