#include "app/engine/workers/placement/device_choice.hpp"

#include <algorithm>

namespace polyglow {

Hardware hardware_of(const WorkerPlan& plan, std::span<const DeviceInfo> devices, Cluster& cluster) {
  Hardware own;
  for (const std::size_t index : plan.devices)
    own = {std::max(own.rate, devices[index].nominal_rate), own.fp64 && devices[index].fp64};
  return {std::ranges::max(cluster.gather(std::vector{own.rate})), !cluster.any(!own.fp64)};
}

std::optional<std::size_t> device_for_few(std::size_t count, std::span<const DeviceInfo> devices) {
  // docs/performance.md has the measurements.
  constexpr std::size_t most_particles = 16;
  if (count > most_particles) return std::nullopt;
  const auto cpu = std::ranges::find_if(devices, [](const DeviceInfo& device) {
    return device.type == DeviceType::cpu && device.fp64 && device.unusable.empty();
  });
  return cpu == devices.end() ? std::nullopt : std::optional(cpu->index);
}

}  // namespace polyglow
