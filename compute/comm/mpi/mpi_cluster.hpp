#pragma once

#include "compute/comm/launched_cluster.hpp"
#include "compute/comm/launcher.hpp"

namespace polyglow {

/// Initialises MPI, which the cluster finalises when it is destroyed.
std::unique_ptr<Cluster> join_mpi_cluster(FailureReporter report, const Launch& launch);

}  // namespace polyglow
