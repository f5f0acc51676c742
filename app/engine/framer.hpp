#pragma once

#include <memory>

#include "app/engine/staging.hpp"

namespace polyglow {

/// Keeps moving particles in view, with a camera that starts and stops gently.
class Framer {
 public:
  using Landmarks = std::shared_ptr<const std::vector<glm::dvec3>>;

  /// It frames them from this direction, so that orbiting does not zoom.
  Framer(Staging staging, glm::dquat orientation) : staging_(std::move(staging)), orientation_(orientation) {}

  /// Returns the camera that it is heading for.
  const Camera& aim(const Landmarks& landmarks, double aspect);
  /// Moves the camera's target and distance on by that time. Returns false if they are there.
  bool glide(Camera& camera, double seconds);

 private:
  Staging staging_;
  glm::dquat orientation_;
  Landmarks framed_;
  double aspect_ = 0;
  Camera goal_;
  std::optional<Camera> lure_;  ///< It chases the goal, and the camera chases it.
};

}  // namespace polyglow
