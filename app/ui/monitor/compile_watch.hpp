#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>

#include "compute/device/device_list.hpp"
#include "compute/device/monitor/heartbeat.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// Notices that a driver is compiling kernels, which can take a minute on a first launch. Only the main
/// thread calls it, except for add().
class CompileWatch {
 public:
  explicit CompileWatch(std::span<const DeviceInfo> devices) : devices_(devices.begin(), devices.end()) {}

  /// Any thread may call it.
  void add(std::size_t device, const std::shared_ptr<const Heartbeat>& heartbeat);
  /// Call it at each redraw.
  void poll();
  /// Returns the name of the device, or an empty string. Kernels that come quickly from a cache do not count.
  [[nodiscard]] const std::string& compiling_for() const { return name_; }

 private:
  std::vector<DeviceInfo> devices_;
  std::mutex mutex_;  ///< It guards workers_.
  std::vector<std::pair<std::size_t, std::weak_ptr<const Heartbeat>>> workers_;
  std::optional<Stopwatch> since_first_;
  Stopwatch since_last_;
  std::string name_;
};

}  // namespace polyglow
