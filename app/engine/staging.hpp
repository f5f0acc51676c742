#pragma once

#include "compute/model/snapshot.hpp"
#include "render/camera.hpp"

namespace polyglow {

/// The scene's direction, or else one that suits the first state.
inline glm::dquat staged_orientation(const Staging& staging, std::span<const glm::dvec3> first_landmarks) {
  return staging.from ? orientation_from(*staging.from, staging.up) : choose_orientation(first_landmarks);
}

/// Frames the points, as far as the scene leaves that open.
inline Camera staged_camera(const Staging& staging, std::span<const glm::dvec3> points,
                            glm::dquat orientation, double aspect) {
  Camera camera = frame_points(points, orientation, aspect);
  camera.target = staging.target.value_or(camera.target);
  camera.distance = staging.distance.value_or(camera.distance);
  return camera;
}

}  // namespace polyglow
