#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/gravity/solver.hpp"
#include "compute/integrate/integrator.hpp"

namespace polyglow {

/// Takes one worker's share through several steps at a time, on the side. So they can be drawn around, or
/// abandoned, however long they turn out to be.
class Stepper {
 public:
  struct Job {
    StepClock first;
    std::size_t steps;
    double tolerance_scale;
    Integrator& integrator;
    Solver& solver;
    DeviceExchange& exchange;
    LaunchScheduler& scheduler;
  };

  virtual ~Stepper() = default;

  /// Collective, even if it is abandoned. It changes no column of the state. Returns false if abandoned.
  virtual bool prepare(Shard& state, const Job& job) = 0;

  /// Once every member has prepared the steps. Returns how many steps of their own this member's particles
  /// took.
  virtual std::uint64_t commit(Shard& state, Integrator& integrator) = 0;
};

}  // namespace polyglow
