#pragma once

#include "app/ui/monitor/device_monitor.hpp"
#include "app/ui/monitor/share_sliders.hpp"

namespace polyglow {

/// One device's entry in the GPU panel. It is two lines high, and a click unfolds its details.
class DeviceCard {
 public:
  explicit DeviceCard(DeviceInfo device) : device_(std::move(device)) {}

  static float folded_height(const Interface& ui) { return std::round(2 * ui.em()); }

  /// `load` is null unless the device is in use. `workers` is the number that the user wants on it.
  void draw(const ViewContext& context, const MonitorState::Device* load, int& workers, bool has_room);

 private:
  /// Returns whether it was clicked.
  bool draw_head(const ViewContext& context, const MonitorState::Device* load, int& workers,
                 bool unfolded) const;
  void draw_load(Interface& ui, const MonitorState::Device& load) const;
  void draw_workers(const ViewContext& context, int& workers);

  DeviceInfo device_;
  std::optional<bool> unfolded_;  ///< It is empty until the user chooses.
  bool technical_ = false;        ///< The workers' times and image paths are shown.
  ShareSliders shares_;
};

}  // namespace polyglow
