#pragma once

#include "app/engine/roster.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// About how much memory a worker takes on its device, without pictures.
std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Parameters& parameters);

/// For each worker, the largest part of the particles that fits on its device, divided equally among the
/// workers there.
std::vector<double> fitting_parts(std::size_t count, const Parameters& parameters, const Roster& roster);

/// Collective. Throws InputError, with the memory needed and at hand, unless `count` particles can be shared
/// out so that they fit on every device of the plan and on the host.
void check_memory(std::size_t count, const Parameters& parameters, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices, Cluster& cluster = lone_process());

}  // namespace polyglow
