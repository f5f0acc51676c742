#pragma once

#include "app/ui/panels/panel_context.hpp"

namespace polyglow {

/// Chooses devices and shares, and shows what each worker really does.
class GpuPanel {
 public:
  explicit GpuPanel(std::vector<DeviceInfo> devices) : devices_(std::move(devices)) {}

  /// `below_devices` adds to the list of devices.
  void draw(
      const PanelContext& context, const std::function<void()>& below_devices = [] {});

 private:
  void draw_device(const PanelContext& context, const DeviceInfo& device);
  void draw_apply(const PanelContext& context) const;
  void draw_worker(const PanelContext& context, std::size_t rank);
  void draw_share(const PanelContext& context, std::size_t rank);

  std::vector<DeviceInfo> devices_;
  std::vector<int> running_;  ///< Workers on each device.
  std::vector<int> wanted_;   ///< The same, as edited.
  std::optional<std::size_t> dragged_rank_;
  float dragged_percent_ = 0;
};

}  // namespace polyglow
