#include "app/engine/workers/placement/worker_list.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

/// A launcher may show each rank other GPUs, so an index tells devices apart only where nothing else does.
std::size_t hardware_of(const DeviceInfo& device, std::span<const DeviceInfo> devices) {
  const auto earlier_alike = std::ranges::count_if(devices, [&](const DeviceInfo& other) {
    return other.index < device.index && other.name == device.name && other.identity() == device.identity();
  });
  return std::hash<std::string>()(
      fmt::format("{} {} {} {}", host_name(), device.name, device.identity(), earlier_alike));
}

std::size_t processor_of(const DeviceInfo& device, std::size_t hardware) {
  if (device.type != DeviceType::cpu) return hardware;
  return std::hash<std::string>()(fmt::format("{} {}", hardware, allowed_cores()));
}

}  // namespace

WorkerList gather_workers(const WorkerPlan& plan, std::span<const DeviceInfo> devices, Cluster& cluster) {
  check_plan(plan, devices.size());
  WorkerList own;
  for (std::size_t worker = 0; worker < plan.devices.size(); ++worker) {
    const DeviceInfo& device = devices[plan.devices[worker]];
    const std::size_t hardware = hardware_of(device, devices);
    own.push_back({cluster.place().rank, plan.devices[worker], hardware, processor_of(device, hardware),
                   device.nominal_rate, device.memory_bytes, device.max_allocation_bytes,
                   plan.shares.empty() ? std::nullopt : std::optional(plan.shares[worker])});
  }
  WorkerList workers = cluster.gather(own);
  double total = 0;
  for (const WorkerInfo& info : workers) {
    if (info.share.has_value() == plan.shares.empty())
      throw InputError(
          fmt::format("only some ranks have {}; give it to all or to none", option_name("shares")));
    total += info.share.value_or(1);
  }
  if (total == 0 || !std::isfinite(total))
    throw InputError(option_name("shares") +
                     " must be finite and not negative, and at least one must be above 0");
  return workers;
}

std::size_t first_worker(const WorkerList& workers, std::size_t rank) {
  return static_cast<std::size_t>(std::count_if(workers.begin(), workers.end(),
                                                [&](const WorkerInfo& info) { return info.rank < rank; }));
}

std::vector<std::size_t> deal_devices(std::span<const DeviceSighting> sightings, std::size_t rank) {
  std::map<std::size_t, std::vector<std::size_t>> dealt;  // By rank.
  std::map<std::size_t, std::size_t> users;               // By hardware.
  const auto give = [&](const DeviceSighting& sighting) {
    dealt[sighting.rank].push_back(sighting.device);
    ++users[sighting.hardware];
  };
  for (const DeviceSighting& next : sightings) {
    if (users[next.hardware] > 0) continue;
    give(std::ranges::min(sightings, {}, [&](const DeviceSighting& other) {
      return other.hardware == next.hardware ? dealt[other.rank].size() : SIZE_MAX;
    }));
  }
  for (const DeviceSighting& next : sightings) {
    if (!dealt[next.rank].empty()) continue;
    give(std::ranges::min(sightings, {}, [&](const DeviceSighting& other) {
      return other.rank == next.rank ? users[other.hardware] : SIZE_MAX;
    }));
  }
  return dealt[rank];
}

std::vector<std::size_t> deal_devices(std::span<const DeviceInfo> devices, Cluster& cluster) {
  std::vector<DeviceSighting> own;
  for (const std::size_t index : default_devices(devices))
    own.push_back({cluster.place().rank, index, hardware_of(devices[index], devices)});
  return deal_devices(cluster.gather(own), cluster.place().rank);
}

}  // namespace polyglow
