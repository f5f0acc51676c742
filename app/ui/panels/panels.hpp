#pragma once

#include "app/ui/bench/benchmark_screen.hpp"
#include "app/ui/monitor/gpu_panel.hpp"
#include "app/ui/panels/box_panel.hpp"
#include "app/ui/panels/record_panel.hpp"
#include "app/ui/panels/scene_panel.hpp"
#include "app/ui/panels/transport_bar.hpp"
#include "app/ui/widgets/file_dialog.hpp"

namespace polyglow {

/// Returns the area that the panels leave to the picture, in a window of that size.
Area picture_room(const ViewContext& context, glm::dvec2 window);

/// Lays out and draws every panel, overlay and dialog. Only the main thread calls it and the panels. The
/// dialog, the benchmark's screen and the monitor outlive it.
class Panels {
 public:
  /// Videos go to new files in `folder`.
  Panels(std::span<const DeviceInfo> devices, const std::filesystem::path& folder, FileDialog& dialog,
         BenchmarkScreen& benchmark, DeviceMonitor& monitor)
      : dialog_(dialog), benchmark_(benchmark), gpus_(devices, monitor), record_(folder) {}

  /// Resets the controls that belong to one input.
  void begin() {
    transport_ = {};
    box_.begin();
  }
  /// Call it within the interface's frame. `picture` is the area that the picture fills.
  void draw(const ViewContext& context, Area picture);

  /// Returns whether the last frame showed the GPU panel, whose contents change with no event.
  [[nodiscard]] bool shows_monitor() const { return shows_monitor_; }
  /// Returns whether it showed the Box tab waiting for a measurement, which arrives with no event.
  [[nodiscard]] bool awaits_box() const { return awaits_box_; }
  /// Returns whether the open tab needed a scroll bar in the last frame.
  [[nodiscard]] bool tab_scrolls() const { return tab_scrolls_; }

 private:
  void draw_tabs(const ViewContext& context);

  FileDialog& dialog_;
  BenchmarkScreen& benchmark_;
  GpuPanel gpus_;
  ScenePanel scenes_;
  RecordPanel record_;
  BoxPanel box_;
  TransportBar transport_;
  std::size_t tab_ = 0;
  bool shows_monitor_ = false;
  bool awaits_box_ = false;
  bool tab_scrolls_ = false;
};

}  // namespace polyglow
