#pragma once

#include "app/ui/monitor/device_card.hpp"

namespace polyglow {

/// The GPUs tab: it chooses devices and shares, shows the devices at work, and starts benchmarks. The monitor
/// outlives it.
class GpuPanel {
 public:
  GpuPanel(std::span<const DeviceInfo> devices, DeviceMonitor& monitor)
      : cards_(devices.begin(), devices.end()), monitor_(monitor) {}

  void draw(const ViewContext& context);

 private:
  void draw_devices(const ViewContext& context, bool has_room);
  void draw_apply(const ViewContext& context);
  void draw_steps(const ViewContext& context, bool has_room) const;

  std::vector<DeviceCard> cards_;
  DeviceMonitor& monitor_;
  std::vector<int> running_;  ///< The number of workers on each device.
  std::vector<int> wanted_;   ///< Those numbers as the user has edited them.
};

}  // namespace polyglow
