#pragma once

#include "app/engine/frames/camera/auto_camera.hpp"
#include "app/engine/live/live_run.hpp"
#include "app/ui/window/window.hpp"

namespace polyglow {

/// The window's camera. It keeps the particles framed until the user pans or zooms.
class CameraRig {
 public:
  explicit CameraRig(const ViewSettings& view_settings = {})
      : home_(view_settings), view_settings_(view_settings) {}

  /// `height` is the picture's, in the input's coordinates. It glides by `seconds`, or else by the wall
  /// clock. Returns whether it is still gliding.
  bool update(const Input& input, const LiveStatus& status, double aspect, double height,
              std::optional<double> seconds = {});

  /// Goes back to the first direction, and to framing the particles.
  void reframe();
  /// Goes back to the scene's own view.
  void go_home() { *this = CameraRig(home_); }
  /// These two glide.
  void turn_to(glm::dquat orientation);
  void centre_on(glm::dvec3 target);
  void place(const Camera& camera);
  /// Only moves the target.
  void hold_on(glm::dvec3 target);
  /// Whether it glides because the user asked.
  [[nodiscard]] bool turning() const { return turning_to_ || centring_on_; }

  /// None until the run has started.
  [[nodiscard]] const std::optional<Camera>& camera() const { return camera_; }
  /// Sets the parts of the staging that give this view again.
  void save(ViewSettings& view_settings) const;

 private:
  bool glide(double seconds);

  ViewSettings home_;
  ViewSettings view_settings_;
  std::optional<Camera> camera_;
  std::optional<AutoCamera> auto_camera_;  ///< While it keeps the particles framed.
  std::optional<glm::dquat> turning_to_;
  std::optional<glm::dvec3> centring_on_;
  double home_distance_ = 0;
  Stopwatch since_update_;
};

}  // namespace polyglow
