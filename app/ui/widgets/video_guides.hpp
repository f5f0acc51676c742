// What is drawn over the picture while a video is planned. None of it is recorded.
#pragma once

#include <span>

#include "app/ui/widgets/picture_space.hpp"

namespace polyglow {

/// Outlines the picture, which then has the shape of the video, and divides it in thirds.
void draw_frame_guide(Area picture);

/// Draws the way of the camera, and at each keyframe its number and the direction in which it looks.
void draw_camera_path(const PictureSpace& space, std::span<const Keyframe> path);

/// Returns a camera that sees the whole path, and what it looks at.
Camera overview_of(std::span<const Keyframe> path, const Camera& present, double aspect);

}  // namespace polyglow
