#pragma once

#include <map>
#include <optional>

#include "compute/gravity/external/external_table.hpp"
#include "compute/gravity/force_evaluator.hpp"
#include "compute/integrate/integrator.hpp"
#include "compute/integrate/overflow.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// Which step of the system is taken. It starts at the epoch plus `number` times its length.
struct StepClock {
  double length = 0;  ///< In device units.
  double epoch = 0;   ///< In the input's unit of time.
  std::uint64_t number = 0;
  double tolerance = 0;  ///< The eta of the integrator's step criterion.

  [[nodiscard]] StepClock after(std::size_t steps) const {
    return {length, epoch, number + steps, tolerance};
  }
};

/// How far a worker's block steps have come within a step of the system.
struct Schedule {
  using Levels = std::array<std::uint64_t, 32>;

  cl_uint tick = 0;
  Levels levels{};        ///< How many particles are at each level.
  std::size_t taken = 0;  ///< The steps that particles have taken in listed substeps since its start.
};

/// An integrator's kernels on one device, compiled with the run's external forces. A step predicts the
/// positions, has the forces found there, and commits. Only the commit changes the state. Calls enqueue their
/// work and return, unless they say that they wait. The device must outlive it.
class StepKernels {
 public:
  /// Throws InputError if the user's force does not compile.
  StepKernels(const Device& device, const Gravity& gravity, const Integrator& integrator,
              ExternalTable external);

  /// Writes the shard's predicted positions at a tick of the step, and marks the particles that are due.
  void predict(const Shard& shard, const StepClock& clock, cl_uint tick = WHOLE_STEP);
  /// Ends the steps of the particles that are due, incoming ones too, with the shard's next forces.
  void commit(const Shard& shard, const StepClock& clock, cl_uint tick = WHOLE_STEP);
  /// With block steps, sets the levels with which the particles begin a step of the system.
  void open_step(const Shard& shard, const StepClock& clock);
  /// Starts the device's schedule at a tick, with the levels of the worker's own particles.
  void start_schedule(const Shard& shard, cl_uint tick);
  /// Begins the schedule's next substep, unless it ends the step or more than `most` particles are due. The
  /// list is then empty, and the schedule stays where it is.
  DueList predict_listed(const Shard& shard, const StepClock& clock, std::size_t most);
  /// Ends that substep, with the shard's next forces.
  void commit_listed(const Shard& shard, const StepClock& clock, const DueList& due);
  /// Waits, and returns the schedule.
  [[nodiscard]] Schedule schedule() const;

  /// Enqueues any kernel of the program whose parameters begin with STEP_PARAMETERS.
  template <typename... Arguments>
  void launch(const char* name, Grid grid, const StepClock& clock, const Arguments&... arguments) {
    device_.launch(kernel(name), grid, external_.table(), external_.grids(), real(clock.length),
                   real(clock.epoch),
                   cl_uint2{{static_cast<cl_uint>(clock.number), static_cast<cl_uint>(clock.number >> 32U)}},
                   real(clock.tolerance), steps_, faults_, arguments...);
  }
  /// Returns a kernel of few_bodies.cl if the gravity's stepping calls for those, and otherwise one of
  /// steps.cl.
  cl::Kernel& kernel(const char* name);

  [[nodiscard]] ExternalTable& external() { return external_; }

  /// Waits for the steps since the last call, and clears what they recorded. If it returns an overflow, the
  /// state is finite but meaningless.
  std::optional<Overflow> take_overflow();
  /// Waits for the same steps, and returns the counts of those that were too long. It clears nothing.
  [[nodiscard]] UnresolvedSteps unresolved() const;

 private:
  template <typename... Arguments>
  void launch_rows(const char* name, const Shard& shard, std::size_t rows, Grid grid, const StepClock& clock,
                   const Arguments&... arguments);
  [[nodiscard]] Real real(double value) const { return {value, precision_}; }

  const Device& device_;
  Precision precision_;
  ExternalTable external_;
  cl::Program program_;
  std::map<std::string_view, cl::Kernel> kernels_;
  std::size_t fault_words_;
  cl::Buffer faults_;  ///< Overflows and unresolved steps, as kernels/integrate/body.h records them.
  cl::Buffer schedule_;
  GrowingBuffer due_rows_;
  cl_uint steps_ = 0;  ///< The steps committed since the faults were last taken.
};

}  // namespace polyglow
