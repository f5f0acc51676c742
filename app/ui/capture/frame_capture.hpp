#pragma once

#include "app/engine/live/live_run.hpp"
#include "app/engine/playback/seek.hpp"
#include "app/io/media/legend.hpp"
#include "app/io/media/video_file.hpp"
#include "app/ui/window/background_tasks.hpp"
#include "app/ui/window/picture_pane.hpp"

namespace polyglow {

LegendFacts legend_facts(const FrameRequest& ticket, const InputUnits& units);

/// Pictures at another size than the window's: stills, maps of density, and the frames of a video. It takes
/// the window's picture over, one request at a time, and never blocks. Main thread only.
class FrameCapture {
 public:
  /// Of the picture as it is now.
  struct Shot {
    glm::ivec2 size{0};
    std::function<void()> take;  ///< Called once the pane has that picture.
    bool projected = false;
  };
  struct Video {
    std::filesystem::path path;
    glm::ivec2 size{0};
    FrameSchedule film;
    std::vector<Keyframe> camera_path;  ///< With none, the camera is the window's.
    bool legend = false;
    InputUnits units;
  };
  /// The window's view for a picture of that size, with its camera moved on by that time.
  using Viewing = std::function<View(glm::ivec2 size, double seconds)>;

  FrameCapture(PicturePane& pane, BackgroundTasks& tasks) : pane_(pane), tasks_(tasks) {}

  void shoot(Shot shot);
  void record(Video video);
  /// Keeps the frames so far.
  void stop();

  /// Asks for the next picture, once that is due.
  void order(LiveRun& run, const LiveStatus& status, const Viewing& viewing);
  /// Call it when the pane has a new picture.
  void receive();

  [[nodiscard]] bool busy() const { return shot_ || video_; }
  [[nodiscard]] bool recording() const { return video_.has_value(); }
  [[nodiscard]] std::size_t frames_done() const { return frame_; }
  [[nodiscard]] std::size_t frames() const { return video_ ? video_->film.frames : 0; }
  [[nodiscard]] double seconds() const { return since_start_.seconds(); }

 private:
  void order_frame(LiveRun& run, const LiveStatus& status, const Viewing& viewing);
  void request(const View& view);
  void guarded(const std::function<void()>& action);

  PicturePane& pane_;
  BackgroundTasks& tasks_;
  std::optional<Shot> shot_;
  std::optional<Video> video_;
  std::shared_ptr<VideoFile> file_;
  std::size_t frame_ = 0;
  std::optional<std::uint64_t> winding_;   ///< The run's number for the way to that frame.
  std::optional<std::uint64_t> revision_;  ///< Of the picture that is on order.
  Stopwatch since_start_;
};

}  // namespace polyglow
