#pragma once

#include "app/engine/workers/placement/worker_plan.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"
#include "compute/settings/automatic/solver_choice.hpp"

namespace polyglow {

/// Collective. Describes the devices in the plans of all processes.
Hardware hardware_of(const WorkerPlan& plan, std::span<const DeviceInfo> devices, Cluster& cluster);

/// Returns the one device for a system so small that a step is mostly launches or serial work, at which a CPU
/// is quicker than any GPU. Returns nothing for a larger system, or if there is no such CPU.
std::optional<std::size_t> device_for_few(std::size_t count, std::span<const DeviceInfo> devices);

}  // namespace polyglow
