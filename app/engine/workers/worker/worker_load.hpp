#pragma once

#include "compute/domain/distribution.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {

/// What the workers of one process are given to load. They share it, and none changes it.
struct WorkerLoad {
  /// It has all the rows of these workers. With no physics it is the whole system.
  std::shared_ptr<const HostState> state;
  Partition partition;  ///< It has a share for each worker of all processes.
  std::uint64_t step = 0;
  Distribution distribution{};  ///< Its members are the workers whose shares are not empty.
  /// The bodies that every worker moves, in input order, if the run takes the steps of a few bodies.
  std::optional<HostState> bodies{};
  /// The rows of Neighbourhood::sample_indices(), if the run is drawn and its state has no smoothing lengths.
  std::optional<HostState> sample{};
  BoxScales box_scales{};  ///< The state has softenings that suit these.
};

}  // namespace polyglow
