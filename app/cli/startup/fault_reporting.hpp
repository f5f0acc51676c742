#pragma once

#include "app/engine/workers/fault_policy.hpp"
#include "app/setup/options.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// Calls `work` with a fault policy that follows the options, and prints its incidents, warnings and notes.
/// Any trace is written afterwards, even if the work fails. Each rank but the first puts its number in that
/// file's name.
void with_fault_reporting(const Options& options, std::span<const DeviceInfo> devices, Cluster& cluster,
                          const std::function<void(FaultPolicy)>& work);

}  // namespace polyglow
