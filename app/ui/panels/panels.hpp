#pragma once

#include "app/ui/bench/benchmark_screen.hpp"
#include "app/ui/explore/explore_panel.hpp"
#include "app/ui/explore/selector.hpp"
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
/// dialog, the benchmark's screen, the monitor, the selector and the tasks outlive it.
class Panels {
 public:
  /// Videos go to new files in `folder`.
  Panels(std::span<const DeviceInfo> devices, const std::filesystem::path& folder, FileDialog& dialog,
         BenchmarkScreen& benchmark, DeviceMonitor& monitor, const Selector& selector, BackgroundTasks& tasks)
      : dialog_(dialog),
        benchmark_(benchmark),
        selector_(selector),
        gpus_(devices, monitor),
        explore_(fields_, folder, tasks),
        record_(folder) {}

  /// Resets the controls that belong to one input.
  void begin() {
    transport_ = {};
    box_.begin();
    explore_.begin();
    record_.begin();
    // The editor would hide the new run.
    if (tab_ == Tab::edit) tab_ = Tab::explore;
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
  enum class Tab : std::uint8_t { gpus, look, physics, scenes, edit, explore, record, box };

  void draw_tabs(const ViewContext& context);
  void draw_overlays(const ViewContext& context, Area picture) const;

  FileDialog& dialog_;
  BenchmarkScreen& benchmark_;
  const Selector& selector_;
  FieldCatalogue fields_;
  GpuPanel gpus_;
  ScenePanel scenes_;
  ExplorePanel explore_;
  RecordPanel record_;
  BoxPanel box_;
  TransportBar transport_;
  Tab tab_ = Tab::gpus;
  bool shows_monitor_ = false;
  bool awaits_box_ = false;
  bool tab_scrolls_ = false;
};

}  // namespace polyglow
