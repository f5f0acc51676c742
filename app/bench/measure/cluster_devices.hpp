#pragma once

#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// The devices and workers of all processes, as the results name them. Rank 0's devices keep their indices,
/// and those that other ranks use follow. Those are only descriptions, and cannot be opened.
struct ClusterDevices {
  std::vector<DeviceInfo> devices;
  std::vector<std::size_t>
      workers;                   ///< It has an index of `devices` for each worker, in the order of the ranks.
  std::size_t root_workers = 0;  ///< The number of rank 0's workers.
  std::vector<std::string> models;  ///< Each device's name and driver, without its rank.
};

/// Collective. `workers` has an index of `devices` for each of this process's workers.
ClusterDevices gather_devices(std::span<const DeviceInfo> devices, std::span<const std::size_t> workers,
                              Cluster& cluster);

}  // namespace polyglow
