#pragma once

#include <memory>

#include "app/engine/frames/camera/initial_camera.hpp"

namespace polyglow {

/// Keeps moving particles in view, with a camera that starts and stops gently.
class AutoCamera {
 public:
  using Landmarks = std::shared_ptr<const std::vector<glm::dvec3>>;

  /// It frames the particles as seen from this direction, so that orbiting the camera does not zoom it.
  AutoCamera(ViewSettings view_settings, glm::dquat orientation)
      : view_settings_(std::move(view_settings)), orientation_(orientation) {}

  /// Frames these landmarks, and returns the camera that it is now heading for.
  const Camera& aim(const Landmarks& landmarks, double aspect);
  /// Moves the camera's target and distance towards the goal for that time. Returns false if they have
  /// arrived.
  bool glide(Camera& camera, double seconds);

 private:
  ViewSettings view_settings_;
  glm::dquat orientation_;
  Landmarks framed_;
  double aspect_ = 0;
  Camera goal_;
  std::optional<Camera> intermediate_;  ///< This approaches the goal, and the camera approaches this, which
                                        ///< makes the start as gentle as the end.
};

}  // namespace polyglow
