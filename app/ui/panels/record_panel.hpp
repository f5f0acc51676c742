#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The Record tab: stills, the camera path and videos.
class RecordPanel {
 public:
  /// Videos go to new files in `folder`.
  explicit RecordPanel(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void begin() { scrub_.reset(); }
  void draw(const ViewContext& context);

 private:
  void draw_path(const ViewContext& context);
  void draw_video(const ViewContext& context);
  void draw_scrubber(const ViewContext& context, const FrameSchedule& schedule);
  void start(const ViewContext& context, const FrameSchedule& schedule, std::vector<Keyframe> camera_path);
  void start_turntable(const ViewContext& context);

  /// While the user scrubs, the video still starts where the run was before.
  struct Scrub {
    double start;
    double seconds;
    std::uint64_t seek;  ///< The number of the last request to the run.
  };

  std::filesystem::path folder_;
  std::size_t format_ = 0;
  std::optional<double> frames_;  ///< It is empty until the user chooses a number.
  double steps_per_frame_ = 1;
  std::optional<Scrub> scrub_;
  bool on_path_ = true;
  bool video_legend_ = false;
};

/// Adds the camera's view to the path, three seconds after the last keyframe.
void add_keyframe(std::vector<Keyframe>& path, const Camera& camera);

}  // namespace polyglow
