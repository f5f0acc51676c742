#pragma once

#include "compute/model/view/look.hpp"
#include "render/camera.hpp"

namespace polyglow {

Keyframe keyframe_of(const Camera& camera, double seconds);
Camera camera_of(const Keyframe& keyframe);

/// Returns the camera at that time on a smooth curve through the keyframes, which starts and ends at rest.
/// Between two keyframes it turns the shorter way.
Camera camera_on_path(std::span<const Keyframe> path, double seconds);

}  // namespace polyglow
