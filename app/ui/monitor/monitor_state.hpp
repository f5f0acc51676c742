#pragma once

#include <deque>
#include <map>

#include "app/ui/monitor/sensors.hpp"
#include "compute/device/monitor/activity_log.hpp"

namespace polyglow {

/// What the GPU panel shows of the devices at work.
struct MonitorState {
  /// A history has this many samples, of a quarter of a second each.
  static constexpr std::size_t history_length = 120;
  static constexpr double sample_seconds = 0.25;

  struct Device {
    std::size_t particles = 0;
    std::size_t bytes = 0;
    std::deque<ByOccupation> history{};  ///< The fractions of its time, with the newest last.
    SensorReading sensors{};

    /// Returns the mean of the last two seconds.
    [[nodiscard]] ByOccupation recent() const;
  };
  /// A part of a worker's row in the timeline, which runs from 0 to 1.
  struct Stretch {
    Occupation occupation;
    double start;
    double end;
  };

  std::map<std::size_t, Device> devices;  ///< It has those in use, by index.
  std::vector<std::vector<Stretch>> timeline;
  double timeline_seconds = 0;
  std::string bottleneck;
};

}  // namespace polyglow
