#pragma once

#include "compute/integrate/stepper.hpp"

namespace polyglow {

/// Hierarchical block steps, prepared on a copy of the shard. Each substep is as long as the shortest step of
/// any particle in the whole system. It predicts all particles, and finds forces for those that are due.
/// Where the solver allows it, the device takes runs of small substeps without the host.
class BlockSteps final : public Stepper {
 public:
  bool prepare(Shard& state, const Job& job) override;
  std::uint64_t commit(Shard& state, const Job& job) override;

 private:
  bool take_step(const StepClock& clock, const Job& job);

  std::optional<Shard> working_;
  std::uint64_t particle_steps_ = 0;
};

}  // namespace polyglow
