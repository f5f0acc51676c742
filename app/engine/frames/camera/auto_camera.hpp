#pragma once

#include <memory>

#include "app/engine/frames/camera/initial_camera.hpp"

namespace polyglow {

/// Keeps moving particles in view, with a camera that starts and stops gently.
class AutoCamera {
 public:
  using Landmarks = std::shared_ptr<const std::vector<glm::dvec3>>;

  /// It frames them from this direction, so that orbiting does not zoom.
  AutoCamera(ViewSettings view_settings, glm::dquat orientation)
      : view_settings_(std::move(view_settings)), orientation_(orientation) {}

  /// Returns the camera that it is heading for.
  const Camera& aim(const Landmarks& landmarks, double aspect);
  /// Moves the camera's target and distance on by that time. Returns false if they are there.
  bool glide(Camera& camera, double seconds);

 private:
  ViewSettings view_settings_;
  glm::dquat orientation_;
  Landmarks framed_;
  double aspect_ = 0;
  Camera goal_;
  std::optional<Camera> lure_;  ///< It chases the goal, and the camera chases it.
};

}  // namespace polyglow
