#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/device/launch/launch_scheduler.hpp"
#include "compute/domain/distribution.hpp"
#include "compute/gravity/gravity.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

/// What is asked of one evaluation of the forces.
struct Evaluation {
  /// The particles' last accelerations are not known, and potentials are wanted. The tree gives potentials in
  /// any case.
  bool from_scratch = false;
  double tolerance_scale = 1;  ///< The factor on the tolerance from the solver's last calibration.
  /// In a substep, how many of this worker's particles need forces. The others are marked by an infinite last
  /// acceleration.
  std::optional<std::size_t> due{};
  std::size_t all_due = 0;  ///< In a substep, how many particles of all workers need forces.
  /// In a substep, how many steps all particles have taken in the longest block step that ends with it.
  std::size_t recent_steps = 0;
  bool first_substep = false;  ///< No other has come before it in this step of the system.
  cl_uint tick = WHOLE_STEP;   ///< How far that step has come.
  /// In a periodic box, these are its mean density, and the limits of kernels/gravity/periodic/box_sizes.h.
  float mean_density = 0;
  cl_float2 size_limits{};
};

/// The particles that are due in a substep, as the device itself has listed them.
struct DueList {
  const cl::Buffer& rows;
  const cl::Buffer& length;  ///< Its first word is the number of rows.
  std::size_t most;          ///< The list is never longer than this.
};

/// The accelerations of some particles, in device units.
using SampleForces = std::vector<glm::dvec3>;

/// What an approximate solver offers for its calibration on a sample of a large system. The calls return
/// nothing or false if they are abandoned.
class SampleEvaluator {
 public:
  virtual ~SampleEvaluator() = default;

  /// Collective. Returns the accelerations of this worker's rows, with errors far below the solver's
  /// accuracy. `sizes` has about their sizes. It must follow a probe(), or an evaluation whose own rows were
  /// kept.
  virtual std::optional<SampleForces> find_reference(Shard& state, std::span<const cl_uint> rows,
                                                     std::span<const float> sizes, DeviceExchange& exchange,
                                                     LaunchScheduler& scheduler) = 0;

  // For a member that is alone, these three do the work of an evaluation from scratch, with the same bits.

  /// Does all that does not depend on the tolerance.
  virtual bool begin_probes(Shard& state, std::span<const cl_uint> rows, DeviceExchange& exchange,
                            LaunchScheduler& scheduler) = 0;
  /// Returns the accelerations of those rows alone.
  virtual std::optional<SampleForces> probe(const Shard& state, double tolerance_scale,
                                            LaunchScheduler& scheduler) = 0;
  /// Writes the force column of all rows, at the tolerance of the last probe.
  virtual bool finish_probes(Shard& state, LaunchScheduler& scheduler) = 0;
};

/// One worker's part in finding the forces of the whole system, as a Solver makes it. Only that worker's
/// thread may use it. A particle's force depends on the positions, the masses and the last accelerations
/// alone, and never on the split or on timing.
///
/// The partitions that it takes have one share for each member of the exchange, and no share is empty.
class ForceEvaluator {
 public:
  virtual ~ForceEvaluator() = default;

  /// Uploads this member's rows, all of which are in the host's state. They are distributed along the curve
  /// if the solver migrates, and otherwise in input order.
  virtual Shard load(const HostState& state, const Distribution& distribution, std::size_t self) = 0;
  /// Moves particles towards other shares during the next steps. Returns false if they must be loaded from
  /// the host instead.
  virtual bool shift_borders(const Partition& /*partition*/) { return false; }

  /// Collective, even if it is abandoned. Finds the shard's next forces at its predicted positions, and may
  /// append incoming rows. Returns false if abandoned. Brief work may still be in the device's queue on
  /// return.
  virtual bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                        LaunchScheduler& scheduler) = 0;
  /// The most particles whose forces enqueue_listed() can find. It is 0 beside other members, and for a
  /// solver that needs the host in every evaluation.
  [[nodiscard]] virtual std::size_t most_listed() const { return 0; }
  /// Enqueues what evaluate() does in a substep, with the same bits, and waits for nothing.
  virtual void enqueue_listed(Shard& /*state*/, const DueList& /*due*/, DeviceExchange& /*exchange*/) {}
  /// Keeps the rows that the last evaluation found forces for, and drops the rest. Call it once every member
  /// has used that evaluation.
  virtual void keep_own_rows(Shard& /*state*/) {}
  /// Collective, even if it is abandoned. Writes each particle's nearest neighbours at the predicted
  /// positions, as kernels/gravity/neighbours.h lays them out, in place of its next force. It may append
  /// incoming rows, but only one member answers for each particle. Needs single precision. Returns false if
  /// abandoned.
  virtual bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) = 0;
  /// Takes the softenings of this gravity, which the shard's rows now have too. All else is as it was.
  virtual void change_softenings(const Gravity& gravity) = 0;

  /// Whether the last evaluation has the background of a periodic box, which kernels/gravity/fmm/walk.h
  /// describes.
  [[nodiscard]] virtual bool has_background() const { return false; }

  /// It is null for an exact solver.
  virtual SampleEvaluator* sample_evaluator() { return nullptr; }
  /// Returns the whole system's positions if this worker has them, and otherwise null. They are valid between
  /// a step and the next evaluation.
  [[nodiscard]] virtual const cl::Buffer* all_positions(const Shard& /*state*/) const { return nullptr; }
};

}  // namespace polyglow
