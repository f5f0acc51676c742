#pragma once

#include <atomic>
#include <filesystem>
#include <functional>

#include "app/ui/commands/command_handler.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/files/window_preferences.hpp"
#include "app/ui/monitor/compile_watch.hpp"
#include "app/ui/run/open_run.hpp"
#include "app/ui/view/view_scheduler.hpp"
#include "app/ui/window/viewer_report.hpp"

namespace polyglow {

struct ViewerSettings {
  std::vector<DeviceInfo> devices;
  std::optional<GlApi> api;
  int width = 0;  ///< 0 stands for the last size, or for one that suits the screen.
  int height = 0;
  std::filesystem::path screenshot_folder;
  SettingsFile* remembered = nullptr;  ///< It outlives the viewer. If it is null, nothing persists.
};

/// The window's event loop. It owns the parts that do the work, calls them in order at each redraw, and
/// redraws only when something has happened.
///
/// Only the main thread calls it, except where noted. It outlives every run that it shows.
class Viewer {
 public:
  explicit Viewer(ViewerSettings settings);

  [[nodiscard]] Screen screen() { return {pane_.frames(), current_gl_context()}; }

  /// Forgets the last input, and takes this one's view settings. A scene that was started from the Scenes tab
  /// keeps the user's changes to the last input's.
  void begin(InputInfo input);
  /// Runs the event loop, and calls `on_redraw` after each redraw. It returns when that returns true, the
  /// user quits or the run fails. It first starts to save any unsaved work, so the caller must still finish
  /// the run.
  void show(LiveRun& run, const std::function<bool(const ViewerReport&)>& on_redraw);
  /// Shows nothing but an input's code until the user says whether to run it, and returns the answer.
  bool ask_trust(const std::string& input, const std::string& code,
                 const std::function<void(const ViewerReport&)>& on_redraw);

  /// Returns what the user has asked to open since the last call.
  std::optional<OpenRequest> take_request() { return opening_.take_request(); }
  /// Shows the name of the input that is being read, or why the last one could not be. Either may be empty.
  void show_opening(std::string name, const std::string& failure);
  void add_recent(const std::filesystem::path& path) { preferences_.add_recent(path); }
  /// Shows an error, and prints it.
  void show_error(const std::string& error) { messages_.warn(error); }

  /// Returns the settings that would give the present view again.
  [[nodiscard]] ViewSettings view_settings() const {
    return edited_view_settings(open_run_.input(), rig_, choices_);
  }
  /// Returns the function for FaultPolicy::on_worker_start.
  [[nodiscard]] auto worker_observer() const { return std::bind_front(&CompileWatch::add, compile_watch_); }
  /// Hides the window and cancels any opening, for the time that it takes to quit.
  void hide();
  /// Waits for the files that are being saved.
  void finish_tasks() { tasks_.finish(); }
  /// Draws the final state with the window's camera. This thread must have taken the system back from its
  /// run.
  Image final_picture(ParticleSystem& system);

  // Any thread may call these.

  /// Makes show() and ask_trust() return.
  void close();
  /// Shows that a worker was lost.
  void show_incident(const std::string& description);
  /// Shows how much of an input has been read; a negative part is not known. Returns false once the user has
  /// cancelled.
  bool show_opening_progress(double part) { return opening_.set_progress(part); }
  /// Causes a redraw.
  static void wake() { Window::wake(); }

 private:
  [[nodiscard]] bool stays_open() const { return !closing_ && !window_.close_requested(); }
  void poll(const ViewContext& context);
  /// Returns whether another redraw is needed at once.
  bool redraw(const ViewContext& context);
  bool redraw_benchmark(const ViewContext& context);
  /// Returns whether the last redraw had any input, or ImGui has some still to handle.
  bool take_activity();
  void wait_for_events();
  void update_report();

  // The members are in order of dependence: each refers only to those above it.
  ViewerSettings settings_;
  Messages messages_;
  WindowPreferences preferences_;
  Window window_;
  InputTracker input_;
  Interface ui_;
  PicturePane pane_;
  Choices choices_;
  CameraRig rig_;
  OpenRun open_run_;
  InputOpening opening_;
  BackgroundTasks tasks_;
  UnsavedWork unsaved_;
  Screenshots screenshots_;
  FrameCapture frame_capture_;
  BenchmarkScreen benchmark_;
  DeviceMonitor monitor_;
  std::shared_ptr<CompileWatch> compile_watch_;
  FileDialog dialog_;
  Selector selector_;
  SceneEditor editor_;
  Panels panels_;
  ViewScheduler scheduler_;
  Presenter presenter_;
  StillCapture stills_;
  CommandHandler commands_;
  ViewerReport report_;
  std::atomic<bool> closing_ = false;
};

}  // namespace polyglow
