#pragma once

#include "compute/gravity/external/external_table.hpp"
#include "compute/gravity/gravity.hpp"
#include "compute/integrate/overflow.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// Which step is taken. It starts at the epoch, in the input's time, plus `number` times its length.
struct StepClock {
  double length = 0;  ///< In device units.
  double epoch = 0;
  std::uint64_t number = 0;

  [[nodiscard]] StepClock after(std::size_t steps) const { return {length, epoch, number + steps}; }
};

/// The kernels of kernels/integrate/motion.h: predict, then find the forces at the predicted positions, then
/// commit. Only commit changes the state. Both enqueue and return. The device outlives it.
class Integrator {
 public:
  /// Shared kick-drift-kick steps, with no surroundings.
  Integrator(const Device& device, Precision precision);
  /// Throws InputError if the user's force does not compile.
  Integrator(const Device& device, const Gravity& gravity, ExternalTable outside, double tolerance);

  /// Sets the state's next positions and strengths.
  void predict(const Shard& state, const StepClock& beat, cl_uint tick = WHOLE_STEP);
  void predict(const Shard& state, double time_step) { predict(state, StepClock{time_step}); }

  /// Ends the steps of those that are due with the next forces, for guests too.
  void commit(const Shard& state, const StepClock& beat, cl_uint tick = WHOLE_STEP);
  void commit(const Shard& state, double time_step) { commit(state, StepClock{time_step}); }

  /// For block steps: sets the levels with which the particles begin a step.
  void open_step(const Shard& state, const StepClock& beat);
  /// Waits, and returns how many of the worker's own particles are at each level.
  std::vector<cl_uint> count_levels(const Shard& state);

  /// Enqueues a kernel of the program, with the parameters of a step before these arguments.
  template <typename... Arguments>
  void launch(const char* name, Grid grid, const StepClock& beat, const Arguments&... arguments) {
    device_.launch(kernel(name), grid, outside_.table(), real(beat.length), real(beat.epoch),
                   cl_uint2{{static_cast<cl_uint>(beat.number), static_cast<cl_uint>(beat.number >> 32U)}},
                   real(tolerance_), steps_, alarm_, arguments...);
  }
  /// Of few_bodies.cl if the gravity's stepping calls for that, and otherwise of steps.cl.
  cl::Kernel& kernel(const char* name);

  /// Enqueues setting the state's outside column, for a time of the input's.
  void measure_outside(const Shard& state, double time);
  [[nodiscard]] ExternalTable& outside() { return outside_; }

  /// Waits for the steps since the last call. If it returns an alarm, the state is finite but meaningless.
  std::optional<Overflow> take_alarm();
  /// Waits for the same steps, and leaves their alarm to be taken.
  [[nodiscard]] UnresolvedSteps unresolved() const;

 private:
  template <typename... Arguments>
  void launch_rows(const char* name, const Shard& state, Grid rows, const StepClock& beat,
                   const Arguments&... arguments);
  [[nodiscard]] Real real(double value) const { return {value, precision_}; }

  const Device& device_;
  Precision precision_;
  double tolerance_;
  ExternalTable outside_;
  cl::Program program_;
  std::map<std::string_view, cl::Kernel> kernels_;
  cl::Kernel measure_outside_;
  cl::Buffer alarm_;
  cl::Buffer census_;
  cl_uint steps_ = 0;
};

}  // namespace polyglow
