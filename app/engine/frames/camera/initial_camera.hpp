#pragma once

#include "compute/model/snapshot.hpp"
#include "render/camera.hpp"

namespace polyglow {

/// Returns the scene's direction of view, or else one that suits the first state.
inline glm::dquat initial_orientation(const ViewSettings& view_settings,
                                      std::span<const glm::dvec3> first_landmarks) {
  return view_settings.from ? orientation_from(*view_settings.from, view_settings.up)
                            : choose_orientation(first_landmarks);
}

/// Frames the points, except where the scene fixes the target or the distance.
inline Camera initial_camera(const ViewSettings& view_settings, std::span<const glm::dvec3> points,
                             glm::dquat orientation, double aspect) {
  Camera camera = frame_points(points, orientation, aspect);
  camera.target = view_settings.target.value_or(camera.target);
  camera.distance = view_settings.distance.value_or(camera.distance);
  return camera;
}

}  // namespace polyglow
