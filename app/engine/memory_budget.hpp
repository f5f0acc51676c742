#pragma once

#include "app/engine/roster.hpp"
#include "app/engine/worker_report.hpp"
#include "compute/domain/balancer.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// About how much memory a worker takes on its device, without pictures.
std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Parameters& parameters);

/// A balancer for those workers, which gives no device more than fits on it.
Balancer balancer_for(std::size_t count, const Parameters& parameters, const Roster& roster);

/// Collective. Throws InputError, with the memory needed and at hand, unless `count` particles can be shared
/// out so that they fit on every device of the plan and on the host.
void check_memory(std::size_t count, const Parameters& parameters, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices, Cluster& cluster = lone_process());

/// Throws InputError unless these workers have room for a picture of that size as well.
void check_picture_memory(int width, int height, std::span<const WorkerReport> workers,
                          std::span<const DeviceInfo> devices);

}  // namespace polyglow
