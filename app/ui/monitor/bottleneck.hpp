#pragma once

#include <span>
#include <string>

#include "compute/device/monitor/activity_log.hpp"

namespace polyglow {

/// How a device that has particles spent the last seconds.
struct DeviceLoad {
  std::size_t index = 0;
  ByOccupation fractions{};
  bool gpu = true;
};

struct RunPace {
  double steps_per_second = 0;
  bool at_speed_limit = false;
  bool device_left_out = false;    ///< Load balancing has found that a device slows the run.
  double particles_per_pixel = 0;  ///< Only the particles' part of drawing is divided among devices.
};

/// Says what limits the speed of a run, and estimates the most that another device could add.
std::string describe_bottleneck(std::span<const DeviceLoad> devices, const RunPace& pace);

}  // namespace polyglow
