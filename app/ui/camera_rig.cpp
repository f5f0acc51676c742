#include "app/ui/camera_rig.hpp"

#include <algorithm>
#include <utility>

#include "app/engine/staging.hpp"

namespace polyglow {
namespace {

/// In camera distances.
double gap(const Camera& a, const Camera& b) {
  return (glm::distance(a.target, b.target) + std::abs(a.distance - b.distance)) / a.distance;
}

}  // namespace

bool CameraRig::update(const Input& input, const LiveStatus& status, double aspect, double height) {
  if (!status.landmarks) return false;
  if (!camera_) {
    camera_ = goal_ = staged_camera(staging_, *status.landmarks, status.orientation, aspect);
    home_distance_ = goal_.distance;
  }
  const glm::dvec2 to_heights(1 / height, -1 / height);
  camera_->orbit(input.orbit * to_heights);
  if (input.pan != glm::dvec2(0) || input.zoom != 0) {
    following_ = false;
    camera_->pan(input.pan * to_heights);
    camera_->zoom(input.zoom);
    // Beyond these, fp32 cannot tell particles apart or they are all in one pixel.
    camera_->distance = std::clamp(camera_->distance, 1e-5 * home_distance_, 1e4 * home_distance_);
  }
  return following_ && follow(status, aspect);
}

bool CameraRig::follow(const LiveStatus& status, double aspect) {
  Camera& camera = *camera_;
  if (framed_ != status.landmarks || framed_aspect_ != aspect) {
    framed_ = status.landmarks;
    framed_aspect_ = aspect;
    // Framed from the first direction, so that orbiting does not zoom. Small changes are noise.
    const Camera framing = staged_camera(staging_, *framed_, status.orientation, aspect);
    if (gap(goal_, framing) > 0.02) goal_ = framing;
  }
  const double seconds = std::min(std::exchange(since_update_, {}).seconds(), 0.25);
  if (gap(camera, goal_) < 0.002) return false;
  const double part = 1 - std::exp(-seconds / 0.6);
  camera.target += part * (goal_.target - camera.target);
  camera.distance += part * (goal_.distance - camera.distance);
  return true;
}

}  // namespace polyglow
