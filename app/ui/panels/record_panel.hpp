#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Stills, the camera's path, and videos.
class RecordPanel {
 public:
  enum class Trimming : std::uint8_t { none, legend, panels };

  /// Videos go to new files in `folder`.
  explicit RecordPanel(std::filesystem::path folder) : folder_(std::move(folder)) {}

  void draw(const ViewContext& context);
  /// Moves the camera during a preview of its path, and returns whether there is one.
  bool preview(const std::vector<Keyframe>& path, CameraRig& rig);
  void stop_preview() { since_preview_.reset(); }

  [[nodiscard]] Trimming still_trimming() const { return still_trimming_; }

 private:
  void draw_path(const ViewContext& context);
  void draw_video(const ViewContext& context);
  void start(const ViewContext& context, std::size_t frames, double stride) const;

  std::filesystem::path folder_;
  Trimming still_trimming_ = Trimming::none;
  std::optional<Stopwatch> since_preview_;
  std::size_t format_ = 0;
  std::optional<double> frames_;  ///< Once the user has chosen.
  double steps_per_frame_ = 1;
  bool on_path_ = true;
  bool video_legend_ = false;
};

/// Three seconds after the last.
void add_keyframe(std::vector<Keyframe>& path, const Camera& camera);

}  // namespace polyglow
