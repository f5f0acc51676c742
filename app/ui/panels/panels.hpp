#pragma once

#include "app/ui/capture/screenshots.hpp"
#include "app/ui/panels/bench_panel.hpp"
#include "app/ui/panels/gpu_panel.hpp"
#include "app/ui/panels/record_panel.hpp"
#include "app/ui/panels/run_panel.hpp"
#include "app/ui/panels/scene_panel.hpp"
#include "app/ui/widgets/file_dialog.hpp"
#include "app/ui/widgets/timeline_bar.hpp"

namespace polyglow {

/// All that Dear ImGui draws, and where.
class Panels {
 public:
  Panels(std::vector<DeviceInfo> devices, const std::filesystem::path& folder)
      : bench(folder, Window::wake), record(folder), screenshots(folder), gpus_(std::move(devices)) {}

  /// For another input.
  void begin(const Showing& showing);
  /// What they leave to the picture, from the top left of a window of that size.
  static Area picture_room(const ViewContext& context, glm::dvec2 window);

  struct Outcome {
    std::optional<FileDialog::Saving> saving;
    bool cancel_opening = false;
  };
  /// Call it within the interface's frame. `picture` is where that is.
  Outcome draw(const ViewContext& context, const ViewerReport& report, BackgroundTasks& tasks, Area picture);

  [[nodiscard]] bool speed_limited() const { return run_.limited(); }

  BenchPanel bench;
  RecordPanel record;
  FileDialog dialog;
  Screenshots screenshots;

 private:
  void draw_tabs(const ViewContext& context);
  void draw_gpu_tab(const ViewContext& context);

  RunPanel run_;
  GpuPanel gpus_;
  ScenePanel scenes_;
  TimelineBar timeline_;
};

}  // namespace polyglow
