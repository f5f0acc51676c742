#pragma once

#include <memory>

#include "compute/gravity/force_evaluator.hpp"
#include "compute/integrate/step_kernels.hpp"

namespace polyglow {

/// Takes one worker's particles through steps of the system, under any integrator and any solver. Steps are
/// first prepared without changing the state, so that the state can be drawn meanwhile and the steps can be
/// abandoned, however long they turn out to be.
class Stepper {
 public:
  struct Job {
    StepClock first;
    std::size_t steps;
    double tolerance_scale;  ///< The factor from the solver's last calibration.
    StepKernels& kernels;
    ForceEvaluator& forces;
    DeviceExchange& exchange;
    LaunchScheduler& scheduler;
  };

  virtual ~Stepper() = default;

  /// Collective, even if it is abandoned. It changes no column of the shard. Returns false if abandoned.
  virtual bool prepare(Shard& shard, const Job& job) = 0;
  /// Makes the prepared steps the state, once every member has prepared them. Returns how many steps of their
  /// own this member's particles took.
  virtual std::uint64_t commit(Shard& shard, const Job& job) = 0;
  /// Returns the part of the kernels' counts that this member reports, so that no step is counted twice.
  [[nodiscard]] virtual UnresolvedSteps own_part(const UnresolvedSteps& counts,
                                                 std::size_t /*member*/) const {
    return counts;
  }
};

/// Makes the stepper that the gravity's stepping calls for, for a worker that holds that share of the state.
std::unique_ptr<Stepper> make_stepper(const Device& device, const Gravity& gravity,
                                      const std::optional<HostState>& bodies, Share share);

}  // namespace polyglow
