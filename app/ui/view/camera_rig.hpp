#pragma once

#include "app/engine/frames/camera/auto_camera.hpp"
#include "app/engine/live/live_run.hpp"
#include "app/ui/window/input_tracker.hpp"

namespace polyglow {

/// The window's camera. It keeps the particles framed until the user pans or zooms. Only the main thread
/// calls it.
class CameraRig {
 public:
  explicit CameraRig(const ViewSettings& view_settings = {})
      : home_(view_settings), view_settings_(view_settings) {}

  /// Applies the user's drags and zoom, and moves the camera smoothly towards its goal by `seconds`, or by
  /// the wall-clock time since the last call. `height` is the picture's height in the window's coordinates.
  /// Returns whether the camera is still moving.
  bool update(const Input& input, const LiveStatus& status, double aspect, double height,
              std::optional<double> seconds = {});

  /// Goes back to the first direction, and to framing the particles.
  void reframe();
  /// Goes back to the scene's own view.
  void go_home() { *this = CameraRig(home_); }

  /// Starts a smooth turn to look down on the disk that the sample forms about the target, or along it.
  void turn_to_disk(const Readings& sample, bool along);
  /// Starts a smooth move of the target to that point, or in a periodic box to its nearest image.
  void centre_on(glm::dvec3 target, double box_side = 0);
  /// Starts a smooth zoom, until the picture's height spans that length.
  void zoom_to(double span) { zooming_to_ = span * Camera::focal_length; }
  /// Starts a smooth move of the camera and its target along the line of sight, by a part of their distance.
  void fly(double part);
  /// Puts the camera there at once, and stops framing the particles.
  void place(const Camera& camera);
  /// Moves the target at once, and keeps the distance and the orientation.
  void hold_on(glm::dvec3 target);
  /// Returns whether one of the smooth moves above is in progress.
  [[nodiscard]] bool turning() const { return turning_to_ || centring_on_ || zooming_to_; }

  /// There is no camera until the run has started.
  [[nodiscard]] const std::optional<Camera>& camera() const { return camera_; }
  /// Writes the settings that would give this view again.
  void save(ViewSettings& view_settings) const;

 private:
  bool glide(double seconds);

  ViewSettings home_;
  ViewSettings view_settings_;
  std::optional<Camera> camera_;
  std::optional<AutoCamera> auto_camera_;  ///< It exists while the particles are kept framed.
  std::optional<glm::dquat> turning_to_;
  std::optional<glm::dvec3> centring_on_;
  std::optional<double> zooming_to_;  ///< It is a distance from the target.
  double home_distance_ = 0;
  Stopwatch since_update_;
};

}  // namespace polyglow
