#pragma once

#include "compute/integrate/stepper.hpp"

namespace polyglow {

/// Hierarchical steps, on a copy of the state. Each substep is as long as the step of the deepest particle of
/// the whole system, predicts them all, and finds forces for those that are due.
class BlockSteps final : public Stepper {
 public:
  bool prepare(Shard& state, const Job& job) override;
  std::uint64_t commit(Shard& state, Integrator& integrator) override;

 private:
  bool take_step(const StepClock& beat, const Job& job);

  std::optional<Shard> working_;
  std::uint64_t particle_steps_ = 0;
};

}  // namespace polyglow
