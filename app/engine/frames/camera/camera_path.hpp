#pragma once

#include "compute/model/view/look.hpp"
#include "render/camera.hpp"

namespace polyglow {

Keyframe keyframe_of(const Camera& camera, double seconds);
Camera camera_of(const Keyframe& keyframe);

/// Returns a keyframe for each frame of a video in which the camera goes once round its target at a steady
/// rate, so that the video can loop. It turns about `normal`, the axis of the system in view, if that stands
/// upright in the picture, and otherwise about the picture's vertical.
std::vector<Keyframe> turntable_path(const Camera& camera, glm::dvec3 normal, std::size_t frames,
                                     double frames_per_second);

/// Returns the camera at that time on a smooth curve through the keyframes, which starts and ends at rest.
/// Between two keyframes it turns the shorter way.
Camera camera_on_path(std::span<const Keyframe> path, double seconds);

}  // namespace polyglow
