#include "app/engine/frames/camera/auto_camera.hpp"

namespace polyglow {
namespace {

/// How far apart two cameras are, as a fraction of the first one's distance from its target.
double gap(const Camera& a, const Camera& b) {
  return (glm::distance(a.target, b.target) + std::abs(a.distance - b.distance)) / a.distance;
}

void approach(Camera& camera, const Camera& goal, double part) {
  camera.target += part * (goal.target - camera.target);
  camera.distance += part * (goal.distance - camera.distance);
}

}  // namespace

const Camera& AutoCamera::aim(const Landmarks& landmarks, double aspect) {
  if (framed_ == landmarks && aspect_ == aspect) return goal_;
  const Camera framing = initial_camera(view_settings_, *landmarks, orientation_, aspect);
  // Small changes are noise.
  if (!framed_ || gap(goal_, framing) > 0.02) goal_ = framing;
  framed_ = landmarks;
  aspect_ = aspect;
  return goal_;
}

bool AutoCamera::glide(Camera& camera, double seconds) {
  if (!intermediate_) intermediate_ = camera;
  if (gap(camera, goal_) < 0.002 && gap(*intermediate_, goal_) < 0.002) return false;
  const double part = 1 - std::exp(-seconds / 0.35);
  approach(*intermediate_, goal_, part);
  approach(camera, *intermediate_, part);
  return true;
}

}  // namespace polyglow
