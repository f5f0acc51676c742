#pragma once

#include <functional>

#include "compute/comm/cluster.hpp"

namespace polyglow {

using FailureReporter = std::function<void(const std::string& message)>;

/// If a launcher such as mpirun started this process and others, initialises MPI until the result is
/// destroyed. Otherwise it makes no MPI call, and returns null. The root calls `report` with the message of
/// the first failure in any process.
///
/// In a build without MPI, being one of several processes is a failure.
std::unique_ptr<Cluster> join_launched_cluster(const FailureReporter& report);

}  // namespace polyglow
