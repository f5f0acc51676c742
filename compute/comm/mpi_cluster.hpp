#pragma once

#include <functional>

#include "compute/comm/cluster.hpp"

namespace polyglow {

using Complaint = std::function<void(const std::string& message)>;

/// If a launcher such as mpirun started this process and others, initialises MPI until the result is
/// destroyed. Otherwise it touches nothing of MPI, and returns null. The leader is given the message of the
/// first failure.
///
/// In a build without MPI, being one of several processes is a failure.
std::unique_ptr<Cluster> join_launched_cluster(const Complaint& complain);

}  // namespace polyglow
