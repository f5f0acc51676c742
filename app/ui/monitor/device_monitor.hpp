#pragma once

#include <atomic>
#include <future>
#include <map>

#include "app/engine/live/live_status.hpp"
#include "app/ui/monitor/bottleneck.hpp"
#include "app/ui/monitor/monitor_state.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Samples the workers' activity while the run goes on, and the sensors of their devices. It never asks
/// anything of a worker's thread, so a long step does not stop it. Only the main thread calls it, and the
/// list of devices outlives it.
class DeviceMonitor {
 public:
  explicit DeviceMonitor(std::span<const DeviceInfo> devices) : devices_(devices) {}

  /// Call it at each redraw. `speed_limit` is in steps a second, and `pixels` counts those of the picture.
  void poll(const LiveStatus& status, std::optional<double> speed_limit, double pixels);
  /// Call it at each redraw that shows the sensors. They are read once a second, on another thread.
  void poll_sensors();

  [[nodiscard]] const MonitorState& state() const { return state_; }
  /// Returns whether the sensors have something to show, or may have soon.
  [[nodiscard]] bool has_sensors() const { return sensors_found_; }

 private:
  using SensorReadings = std::map<std::size_t, SensorReading>;

  void sample(const LiveStatus& status, double seconds);
  void take_timeline(const LiveStatus& status);
  [[nodiscard]] std::string find_bottleneck(const LiveStatus& status, RunPace pace) const;

  std::span<const DeviceInfo> devices_;
  MonitorState state_;
  std::map<std::shared_ptr<const ActivityLog>, ByOccupation> totals_;  ///< They are those of the last sample.
  Stopwatch since_sample_;
  Stopwatch since_timeline_;
  Stopwatch life_;
  std::optional<Stopwatch> since_sensors_;
  std::map<std::size_t, SystemSensors> system_sensors_;  ///< Only the task of `reading_` uses them.
  std::atomic<bool> sensors_found_ = true;
  std::future<SensorReadings> reading_;
};

}  // namespace polyglow
