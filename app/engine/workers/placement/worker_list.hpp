#pragma once

#include "app/engine/workers/placement/worker_plan.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// What every process knows of one worker.
struct WorkerInfo {
  std::size_t rank = 0;    ///< The rank of its process.
  std::size_t device = 0;  ///< The index of its device in that process.
  /// A number that is the same for all workers on one device, whatever their processes.
  std::size_t hardware = 0;
  /// The same, but it differs between processes that are bound to different cores of one CPU.
  std::size_t processor = 0;
  double nominal_rate = 0;
  std::size_t memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::optional<double> share;  ///< It is set if the shares are fixed.
};

/// The workers of all processes, by rank.
using WorkerList = std::vector<WorkerInfo>;

/// Collective. Throws InputError unless each process's plan suits its devices, and the shares add up.
WorkerList gather_workers(const WorkerPlan& plan, std::span<const DeviceInfo> devices, Cluster& cluster);

/// The number of a process's first worker.
std::size_t first_worker(const WorkerList& workers, std::size_t rank);

/// One device, as one rank sees it.
struct DeviceSighting {
  std::size_t rank = 0;
  std::size_t device = 0;    ///< The index of the device in that rank's process.
  std::size_t hardware = 0;  ///< This is as in WorkerInfo.
};

/// Returns the devices that one rank should use. The sightings are in the order of the ranks. Each device
/// goes to the rank with the fewest among those that see it, and ranks that are left with none share one.
std::vector<std::size_t> deal_devices(std::span<const DeviceSighting> sightings, std::size_t rank);
/// Collective. Returns this process's part of the default devices.
std::vector<std::size_t> deal_devices(std::span<const DeviceInfo> devices, Cluster& cluster);

}  // namespace polyglow
