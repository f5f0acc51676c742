#pragma once

#include "app/engine/frames/frame_schedule.hpp"
#include "app/engine/live/live_run.hpp"
#include "app/io/media/legend.hpp"
#include "app/io/media/video_file.hpp"
#include "app/ui/files/background_tasks.hpp"
#include "app/ui/view/picture_pane.hpp"

namespace polyglow {

/// Collects what the legend of that frame shows.
LegendInfo legend_facts(const FrameRequest& frame, const InputUnits& units);

/// Captures pictures at another size than the window's: stills, density maps and the frames of a video. While
/// it is busy it replaces the window's view with its own, one picture at a time, and it never blocks.
///
/// Only the main thread calls it. The pane, the tasks and the messages outlive it.
class FrameCapture {
 public:
  /// A single picture of the present state.
  struct Shot {
    glm::ivec2 size{0};
    std::function<void()> take;  ///< It is called once the pane holds that picture.
    bool projected = false;
  };
  struct Video {
    std::filesystem::path path;
    glm::ivec2 size{0};
    FrameSchedule schedule;
    std::vector<Keyframe> camera_path;  ///< If it is empty, the video uses the window's camera.
    bool legend = false;
    InputUnits units;
  };
  /// Returns the window's view for a picture of that size, after moving its camera on by that many seconds.
  using ViewSource = std::function<View(glm::ivec2 size, double seconds)>;

  FrameCapture(PicturePane& pane, BackgroundTasks& tasks, Messages& messages)
      : pane_(pane), tasks_(tasks), messages_(messages) {}

  /// These two start a capture. They do nothing while another is in progress.
  void shoot(Shot shot);
  void record(Video video);
  /// Ends the capture. A video keeps the frames that it has so far.
  void stop();

  /// Asks the workers for the next picture, once the run has reached it. Call it at each redraw while busy().
  void request_next(LiveRun& run, const LiveStatus& status, const ViewSource& view_source);
  /// Call it when the pane has a new picture.
  void receive();

  [[nodiscard]] bool busy() const { return shot_ || video_; }
  [[nodiscard]] bool recording() const { return video_.has_value(); }
  [[nodiscard]] std::size_t frames_done() const { return frames_done_; }
  [[nodiscard]] std::size_t frames() const { return video_ ? video_->schedule.frames : 0; }
  [[nodiscard]] double seconds() const { return since_start_.seconds(); }

 private:
  void request_video_frame(LiveRun& run, const LiveStatus& status, const ViewSource& view_source);
  void request(const View& view);
  void stop_on_error(const std::function<void()>& action);

  PicturePane& pane_;
  BackgroundTasks& tasks_;
  Messages& messages_;
  std::optional<Shot> shot_;
  std::optional<Video> video_;
  std::shared_ptr<VideoFile> file_;
  std::size_t frames_done_ = 0;
  std::optional<std::uint64_t> seek_;      ///< The number of the run's seek to that frame.
  std::optional<std::uint64_t> revision_;  ///< The revision of the view that is being drawn.
  Stopwatch since_start_;
};

}  // namespace polyglow
