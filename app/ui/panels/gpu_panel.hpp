#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The GPUs tab: it chooses devices and shares, and shows what each worker is doing.
class GpuPanel {
 public:
  explicit GpuPanel(std::vector<DeviceInfo> devices) : devices_(std::move(devices)) {}

  /// `below_devices` draws further controls between the devices and the workers.
  void draw(const ViewContext& context, const std::function<void()>& below_devices);

 private:
  void draw_device(const ViewContext& context, const DeviceInfo& device);
  void draw_apply(const ViewContext& context) const;
  void draw_worker(const ViewContext& context, std::size_t rank);
  void draw_share(const ViewContext& context, std::size_t rank);

  std::vector<DeviceInfo> devices_;
  std::vector<int> running_;  ///< The number of workers on each device.
  std::vector<int> wanted_;   ///< Those numbers as the user has edited them.
  std::optional<std::size_t> dragged_rank_;
  float dragged_percent_ = 0;
};

}  // namespace polyglow
