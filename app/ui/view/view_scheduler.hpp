#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>

#include "app/ui/view/picture_pane.hpp"
#include "app/ui/window/input_tracker.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Decides at each redraw which view the workers draw: the window's own, a draft of it while the camera
/// moves, one for a capture, or none while the window is minimised. Only the main thread calls it, and
/// everything that its constructor is given outlives it.
class ViewScheduler {
 public:
  ViewScheduler(const Window& window, PicturePane& pane, std::span<const DeviceInfo> devices)
      : window_(window), pane_(pane), devices_(devices) {}

  /// Starts counting and timing pictures again, for a new input.
  void begin();
  /// Moves the camera by the user's input, and asks for the resulting view. Returns whether the camera is
  /// moving.
  bool request_view(const ViewContext& context, const Input& input);
  /// Composites the workers' picture if a new one is complete, and returns whether one was.
  bool receive_picture(const ViewContext& context);
  /// Call it once the picture is on the screen.
  void note_presented();

  /// Returns the view at the picture's full size in the window, if the window has asked for a picture yet.
  [[nodiscard]] std::optional<View> full_view(const CameraRig& rig, const Choices& choices) const;
  /// Returns whether the user moved the camera so recently that the pictures may be drafts.
  [[nodiscard]] bool drafting() const { return since_camera_moved_.has_value(); }
  [[nodiscard]] std::uint64_t pictures() const { return pictures_; }
  /// Returns the rate of new pictures when the run last went on, or 0.
  [[nodiscard]] double frames_per_second() const { return frames_per_second_; }
  /// Returns the time from the last change of view until it was on the screen.
  [[nodiscard]] double latency_seconds() const { return latency_seconds_; }

 private:
  void prepare_run(const ViewContext& context);
  void request_for_capture(const ViewContext& context, const Input& input, glm::dvec2 room);
  void count_frame();
  void fit_colour_range(const ViewContext& context);

  const Window& window_;
  PicturePane& pane_;
  std::span<const DeviceInfo> devices_;
  glm::ivec2 full_size_{0};  ///< It is in pixels.
  std::optional<Stopwatch> since_camera_moved_;
  std::pair<std::string, bool> prepared_;  ///< The field and the labels that the run was last asked for.
  std::uint64_t pictures_ = 0;
  std::uint64_t shown_revision_ = 0;
  std::map<std::uint64_t, Stopwatch> since_requested_;  ///< The views that are not yet shown, by revision.
  double latency_seconds_ = 0;
  double frames_per_second_ = 0;
  std::optional<Stopwatch> since_rate_;
  std::size_t rate_frames_ = 0;
};

}  // namespace polyglow
