#pragma once

#include <span>
#include <string>

#include "compute/device/monitor/activity_log.hpp"

namespace polyglow {

/// How a device that has particles spent the last seconds.
struct DeviceLoad {
  std::size_t index = 0;
  ByOccupation fractions{};
};

struct RunPace {
  double steps_per_second = 0;
  double particles = 0;
  double pixels = 0;  ///< Every worker draws all of them, so only the particles' part of drawing is divided.
  bool at_speed_limit = false;
  bool device_left_out = false;  ///< Load balancing has found that a device slows the run.
  bool device_unused = false;    ///< The fixed shares give a device no particles.
};

/// Says what limits the speed of a run, and estimates the most that another device could add.
std::string describe_bottleneck(std::span<const DeviceLoad> devices, const RunPace& pace);

}  // namespace polyglow
