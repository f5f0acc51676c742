#pragma once

#include "app/ui/panels/gpu_panel.hpp"
#include "app/ui/panels/record_panel.hpp"
#include "app/ui/panels/scene_panel.hpp"
#include "app/ui/run/benchmark_runner.hpp"
#include "app/ui/widgets/file_dialog.hpp"
#include "app/ui/widgets/timeline_bar.hpp"

namespace polyglow {

/// Returns the area that the panels leave to the picture, in a window of that size.
Area picture_room(const ViewContext& context, glm::dvec2 window);

/// Lays out and draws every panel, overlay and dialog. Only the main thread calls it and the panels. The
/// dialog and the benchmark runner outlive it.
class Panels {
 public:
  /// Videos go to new files in `folder`.
  Panels(std::vector<DeviceInfo> devices, const std::filesystem::path& folder, FileDialog& dialog,
         BenchmarkRunner& benchmark)
      : dialog_(dialog), benchmark_(benchmark), gpus_(std::move(devices)), record_(folder) {}

  /// Resets the controls that belong to one input.
  void begin() { timeline_ = {}; }
  /// Call it within the interface's frame. `picture` is the area that the picture fills.
  void draw(const ViewContext& context, Area picture);

 private:
  void draw_tabs(const ViewContext& context);
  void draw_gpu_tab(const ViewContext& context);

  FileDialog& dialog_;
  BenchmarkRunner& benchmark_;
  GpuPanel gpus_;
  ScenePanel scenes_;
  RecordPanel record_;
  TimelineBar timeline_;
};

}  // namespace polyglow
