#pragma once

#include "app/ui/panels/panels.hpp"
#include "app/ui/window/unsaved_work.hpp"

namespace polyglow {

struct ViewerSettings {
  std::vector<DeviceInfo> devices;
  std::optional<GlApi> api;
  int width = 0;  ///< 0 for the last size, or one that suits the screen.
  int height = 0;
  std::filesystem::path screenshot_folder;
  SettingsFile* remembered = nullptr;  ///< It outlives the viewer. With none, nothing persists.
};

/// The compositor thread's loop: events, pictures and panels. It redraws only when something has happened.
/// Main thread only, except where noted. It outlives the simulation that it shows.
class Viewer {
 public:
  explicit Viewer(ViewerSettings settings);

  [[nodiscard]] Screen screen() { return {pane_.frames(), current_gl_context()}; }

  /// Forgets the last input, and takes this one's view. A scene from the Scenes tab keeps the user's edits of
  /// that.
  void begin(Showing showing);
  void begin(const std::string& name, std::vector<std::string> notes, const ViewSettings& view_settings) {
    begin({name, std::move(notes), view_settings});
  }
  /// Calls `on_redraw` after each redraw. Returns when that returns true, the user quits or the run fails. It
  /// then starts to keep any unsaved work, for which the run must be finished in the usual way.
  void show(LiveRun& run, const std::function<bool(const ViewerReport&)>& on_redraw);
  /// Shows nothing but an input's code, until the user says whether to run it.
  bool ask_trust(const std::string& input, const std::string& code,
                 const std::function<void(const ViewerReport&)>& on_redraw);
  /// What the user has asked to open since the last call.
  std::optional<OpenRequest> take_request();
  /// The first file of that.
  std::optional<std::string> take_dropped();
  void tell_of_opening(std::string name, std::string failure);
  void add_recent(const std::filesystem::path& path);
  void complain(std::string words) { tasks_.complain(std::move(words)); }
  /// The view as it is now.
  [[nodiscard]] ViewSettings view_settings() const;
  /// For the time that it takes to quit.
  void hide();
  /// Waits for the files that are being saved.
  void finish_tasks() { tasks_.finish(); }
  /// The final state from the window's camera, once this thread has the simulation.
  Image final_picture(Simulation& simulation);

  // Any thread may call these.
  void close();
  void tell_of_incident(std::string words);
  /// A part below 0 is not known. Returns false if the opening is no longer wanted.
  bool tell_of_progress(double part);
  static void wake() { Window::wake(); }

 private:
  ViewContext context_for(LiveRun& run);
  /// Each returns whether something is still moving.
  bool redraw(LiveRun& run);
  bool update_view(const ViewContext& context, const Input& input);
  void hear_news(LiveRun& run);
  [[nodiscard]] View view_of(glm::ivec2 size) const;
  void fit_colour_range();
  bool update_picture();
  void draw_panels(const ViewContext& context, glm::dvec2 window);
  void paint(const ViewContext& context, glm::dvec2 window, glm::ivec2 pixels);
  void present(const ViewContext& context);
  void remember();

  // In viewer_requests.cpp.
  void obey(const ViewContext& context, const Input& input);
  void grant(const ViewContext& context, UserCommand wish);
  void dismiss(const ViewContext& context);
  void point(const ViewContext& context, glm::dvec2 cursor, bool recentre);
  void heed_pointing();
  void face(bool edge);
  void save(const ViewContext& context, const FileDialog::Saving& saving);
  void take_still(LiveRun& run);
  Image with_panels(LiveRun& run, glm::ivec2 pixels);
  void take_screenshot();

  ViewerSettings settings_;
  Settings preferences_;
  Window window_;
  Interface ui_;
  PicturePane pane_;
  BackgroundTasks tasks_;
  FrameCapture frame_capture_;
  Panels panels_;
  CameraRig rig_;
  Choices choices_;
  Showing showing_;
  UnsavedWork unsaved_;
  bool starting_scene_ = false;  ///< The last request came from the Scenes tab's Start.
  ViewerReport report_;
  std::optional<OpenRequest> to_open_;
  glm::ivec2 picture_size_{0};  ///< When it is whole, and the window's own.
  std::optional<Stopwatch> since_camera_moved_;
  std::optional<std::uint64_t> recentring_;  ///< The run's number for the pointing.
  glm::dvec3 recentring_fallback_{0};
  std::uint64_t shown_revision_ = 0;
  std::map<std::uint64_t, Stopwatch> unanswered_;  ///< By revision.
  std::mutex telling_;
  std::vector<std::string> incidents_;
  std::atomic<double> opening_progress_ = -1;
  std::atomic<bool> opening_wanted_ = true;
  std::atomic<bool> closing_ = false;
};

}  // namespace polyglow
