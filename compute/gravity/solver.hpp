#pragma once

#include "compute/comm/device_exchange.hpp"
#include "compute/device/launch/launch_scheduler.hpp"
#include "compute/domain/partition.hpp"
#include "compute/gravity/gravity.hpp"
#include "compute/particles/shard.hpp"

namespace polyglow {

struct Evaluation {
  /// The state's strengths are not known, and potentials are wanted. The tree gives them anyway.
  bool afresh = false;
  double tolerance_scale = 1;  ///< From the tree's calibration.
  /// In a substep: how many of the worker's particles need forces. The others have infinite strengths.
  std::optional<std::size_t> due{};
  std::size_t all_due = 0;  ///< Likewise, of all workers.
};

/// One worker's part in finding the forces of the whole system. A particle's force depends on the positions,
/// masses and strengths alone: never on the split, or on timing.
///
/// Partitions have one share for each of the courier's members, and none is empty.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Takes about this member's share of the particles. Which ones is the solver's choice.
  virtual Shard load(const HostState& state, const Partition& partition, std::size_t self) = 0;
  /// Moves to other shares during the next steps. Returns false if it must load them instead.
  virtual bool aim(const Partition& /*partition*/) { return false; }

  /// Collective, even if it is abandoned: finds the next forces at the next positions, and may add guests.
  /// Returns false if abandoned. Brief work may still be in the device's queue on return.
  virtual bool evaluate(Shard& state, const Evaluation& evaluation, DeviceExchange& exchange,
                        LaunchScheduler& scheduler) = 0;
  /// Once every member has used its evaluation: keeps the rows that it found forces for, and drops the rest.
  virtual void settle(Shard& /*state*/) {}
  /// Collective, even if it is abandoned: puts each particle's neighbours at the next positions, as in
  /// kernels/gravity/neighbours.h, in place of its next force. It may add guests, but one member answers for
  /// each particle. Needs fp32. Returns false if abandoned.
  virtual bool find_neighbours(Shard& state, DeviceExchange& exchange, LaunchScheduler& scheduler) = 0;
  /// Between a step and the next evaluation: the whole system's positions, if it has them.
  [[nodiscard]] virtual const cl::Buffer* all_positions(const Shard& /*state*/) const { return nullptr; }
};

}  // namespace polyglow
