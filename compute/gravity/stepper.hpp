#pragma once

#include "compute/gravity/integrator.hpp"
#include "compute/gravity/solver.hpp"

namespace polyglow {

/// Takes one worker's share through several steps at a time, on the side. So they can be drawn around, or
/// abandoned, however long they turn out to be.
class Stepper {
 public:
  struct Job {
    Beat first;
    std::size_t steps;
    double tolerance_scale;
    Integrator& integrator;
    Solver& solver;
    Courier& courier;
    Interlude& interlude;
  };

  virtual ~Stepper() = default;

  /// Collective, even if it is abandoned. It changes no column of the state. Returns false if abandoned.
  virtual bool prepare(DeviceState& state, const Job& job) = 0;

  /// Once every member has prepared the steps. Returns how many steps of their own this member's particles
  /// took.
  virtual std::uint64_t commit(DeviceState& state, Integrator& integrator) = 0;
};

}  // namespace polyglow
