#pragma once

#include "compute/gravity/stepper.hpp"

namespace polyglow {

/// Hierarchical steps, on a copy of the state. Each substep is as long as the step of the deepest particle of
/// the whole system, predicts them all, and finds forces for those that are due.
class BlockSteps final : public Stepper {
 public:
  bool prepare(DeviceState& state, const Job& job) override;
  std::uint64_t commit(DeviceState& state, Integrator& integrator) override;

 private:
  bool take_step(const Beat& beat, const Job& job);

  std::optional<DeviceState> working_;
  std::uint64_t particle_steps_ = 0;
};

}  // namespace polyglow
