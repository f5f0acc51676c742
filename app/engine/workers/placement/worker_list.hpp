#pragma once

#include "app/engine/workers/placement/worker_plan.hpp"
#include "compute/comm/cluster.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// What every process knows of one worker.
struct WorkerInfo {
  std::size_t rank = 0;      ///< Of its process.
  std::size_t device = 0;    ///< Its index there.
  std::size_t hardware = 0;  ///< The same for all workers of one device, whatever their processes.
  double nominal_rate = 0;
  std::size_t memory_bytes = 0;
  std::size_t max_allocation_bytes = 0;
  std::optional<double> share;  ///< If fixed.
};

/// The workers of all processes, by rank.
using WorkerList = std::vector<WorkerInfo>;

/// Collective. Throws InputError unless each process's plan suits its devices, and the shares add up.
WorkerList gather_workers(const WorkerPlan& plan, std::span<const DeviceInfo> devices, Cluster& cluster);

/// The number of a process's first worker.
std::size_t first_worker(const WorkerList& roster, std::size_t rank);

/// A rank that can see a device.
struct DeviceSighting {
  std::size_t rank = 0;
  std::size_t device = 0;    ///< Its index there.
  std::size_t hardware = 0;  ///< As a seat's.
};

/// One rank's part of the devices, which are in the order of the ranks. Each goes to the rank with the fewest
/// among those that see it, and ranks that are left with none share one.
std::vector<std::size_t> deal_devices(std::span<const DeviceSighting> sightings, std::size_t rank);
/// Collective: this process's part of the default devices.
std::vector<std::size_t> deal_devices(std::span<const DeviceInfo> devices, Cluster& cluster);

}  // namespace polyglow
