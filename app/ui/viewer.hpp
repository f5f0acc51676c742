#pragma once

#include "app/ui/bench_panel.hpp"
#include "app/ui/camera_rig.hpp"
#include "app/ui/gpu_panel.hpp"
#include "app/ui/run_panel.hpp"
#include "app/ui/screenshots.hpp"
#include "render/compositor.hpp"

namespace polyglow {

struct ViewerSettings {
  std::vector<DeviceInfo> devices;
  std::optional<GlApi> api;
  int width = 0;  ///< 0 suits the screen.
  int height = 0;
  std::filesystem::path screenshot_folder;
};

/// The compositor thread's loop: events, pictures and panels. It redraws only when something has happened.
/// Main thread only, except where noted. It outlives the simulation that it shows.
class Viewer {
 public:
  explicit Viewer(ViewerSettings settings);

  [[nodiscard]] Screen screen() { return {frames_, current_gl_context()}; }

  /// Forgets the last input, and takes this one's view.
  void begin(const std::string& name, std::vector<std::string> notes, const Staging& staging);
  /// Calls `on_redraw` after each redraw. Returns when that returns true, the user quits or the run fails.
  void show(LiveRun& run, const std::function<bool(const ViewerReport&)>& on_redraw);
  /// A file that was dropped on the window since the last call.
  std::optional<std::string> take_dropped() { return std::exchange(dropped_, std::nullopt); }
  void tell_of_opening(std::string name, std::string failure);
  /// For the time that it takes to quit.
  void hide();
  /// The final state from the window's camera, once this thread has the simulation.
  Image final_picture(Simulation& simulation);

  // Any thread may call these.
  void close();
  void tell_of_incident(std::string words);
  static void wake() { Window::wake(); }

 private:
  /// Each returns whether something is still moving.
  bool redraw(LiveRun& run);
  bool update_view(const Input& input);
  void update_picture();
  void draw_panels(LiveRun& run);
  void present();
  void take_screenshot();
  [[nodiscard]] float panel_width() const;

  ViewerSettings settings_;
  Window window_;
  Interface ui_;
  Compositor compositor_;
  FrameBoard frames_;
  CameraRig rig_;
  RunPanel run_panel_;
  GpuPanel gpu_panel_;
  BenchPanel bench_panel_;
  Screenshots screenshots_;
  Choices choices_;
  ViewerReport report_;
  View requested_;
  std::optional<std::string> dropped_;
  float developed_stops_ = 0;
  std::uint64_t shown_revision_ = 0;
  std::map<std::uint64_t, Stopwatch> unanswered_;  ///< By revision.
  std::mutex telling_;
  std::vector<std::string> incidents_;
  std::atomic<bool> closing_ = false;
};

}  // namespace polyglow
