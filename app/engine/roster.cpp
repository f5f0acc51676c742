#include "app/engine/roster.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "compute/model/input_error.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

std::size_t hardware_of(const DeviceInfo& device) {
  return std::hash<std::string>()(
      fmt::format("{} {} {} {}", host_name(), device.index, device.name, device.pci_address));
}

}  // namespace

Roster call_roll(const WorkerPlan& plan, std::span<const DeviceInfo> devices, Cluster& cluster) {
  check_plan(plan, devices.size());
  Roster own;
  for (std::size_t worker = 0; worker < plan.devices.size(); ++worker) {
    const DeviceInfo& device = devices[plan.devices[worker]];
    own.push_back({cluster.place().rank, plan.devices[worker], hardware_of(device), device.nominal_rate,
                   device.memory_bytes, device.max_allocation_bytes,
                   plan.shares.empty() ? std::nullopt : std::optional(plan.shares[worker])});
  }
  Roster roster = cluster.gather(own);
  double total = 0;
  for (const Seat& seat : roster) {
    if (seat.share.has_value() == plan.shares.empty())
      throw InputError("only some ranks have --shares; give it to all or to none");
    total += seat.share.value_or(1);
  }
  if (total == 0 || !std::isfinite(total))
    throw InputError("--shares must be finite and not negative, and at least one must be above 0");
  return roster;
}

std::size_t first_seat(const Roster& roster, std::size_t rank) {
  return static_cast<std::size_t>(
      std::count_if(roster.begin(), roster.end(), [&](const Seat& seat) { return seat.rank < rank; }));
}

std::vector<std::size_t> deal_devices(std::span<const std::size_t> devices, Cluster::Place local) {
  std::vector<std::size_t> hand;
  for (std::size_t i = local.rank % devices.size(); i < devices.size(); i += local.size)
    hand.push_back(devices[i]);
  return hand;
}

}  // namespace polyglow
