#include "app/ui/monitor/bottleneck.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace polyglow {
namespace {

/// Launching a step's kernels takes about this long, however few particles there are.
constexpr double launch_seconds_a_step = 5e-4;
constexpr double fewest_particles_to_divide = 1000;

double waiting_part(const DeviceLoad& device) {
  return device.fractions.back();
}

std::string limit_text(std::span<const DeviceLoad> devices, const ByOccupation& mean) {
  const auto [busiest, idlest] = std::ranges::minmax(devices, {}, waiting_part);
  if (waiting_part(busiest) < 0.3 && waiting_part(idlest) > waiting_part(busiest) + 0.25)
    return fmt::format("Device {} limits the speed: device {} waits {:.0f}% of the time.", busiest.index,
                       idlest.index, 100 * waiting_part(idlest));
  // These are in the order of Occupation.
  constexpr std::array causes{"Computing", "Exchange between devices", "Drawing", "Waiting for the host"};
  const auto* largest = std::ranges::max_element(mean);
  const auto cause = static_cast<std::size_t>(largest - mean.begin());
  return fmt::format("{}{} limits the speed ({:.0f}% of the time).", causes.at(cause),
                     cause + 1 == causes.size() && devices.size() > 1 ? " and for each other" : "",
                     100 * *largest);
}

}  // namespace

std::string describe_bottleneck(std::span<const DeviceLoad> devices, const RunPace& pace) {
  if (pace.at_speed_limit) return "Limit speed sets the pace, so another device would add nothing.";
  const auto count = static_cast<double>(devices.size());
  ByOccupation mean{};
  for (const DeviceLoad& device : devices) {
    for (std::size_t part = 0; part < mean.size(); ++part) mean.at(part) += device.fractions.at(part) / count;
  }
  const std::string limit = limit_text(devices, mean);
  if (pace.device_left_out) return limit + " Another device was tried, and added nothing.";
  if (pace.device_unused) return limit + " A device has no share; tick Balance shares to try it.";
  if (pace.particles < fewest_particles_to_divide)
    return limit + " There are too few particles for another device.";

  // Amdahl's law gives the gain, from the part of the time that more devices would divide.
  const auto [compute, exchange, draw, wait] = mean;
  const double launching = launch_seconds_a_step * pace.steps_per_second;
  const double divided =
      std::max(compute - launching, 0.0) + draw * pace.particles / (pace.particles + count * pace.pixels);
  const double gain = 1 / (1 - divided / (count + 1)) - 1;
  if (gain < 0.05) return limit + " Another device would add next to nothing.";
  return fmt::format("{} Another such device could add up to {:.0f}%.", limit, 100 * gain);
}

}  // namespace polyglow
