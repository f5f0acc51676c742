#include "app/engine/frames/camera/camera_path.hpp"

#include <algorithm>
#include <numbers>
#include <vector>

namespace polyglow {
namespace {

/// A camera as numbers that can be interpolated: its target, the logarithm of its distance, and its
/// orientation.
using Pose = std::array<double, 8>;

std::vector<Pose> poses_of(std::span<const Keyframe> path) {
  std::vector<Pose> poses;
  glm::dquat last = camera_of(path.front()).orientation;
  for (const Keyframe& key : path) {
    const glm::dquat turn = camera_of(key).orientation;
    last = glm::dot(turn, last) < 0 ? -turn : turn;
    poses.push_back(
        {key.target.x, key.target.y, key.target.z, std::log(key.distance), last.w, last.x, last.y, last.z});
  }
  return poses;
}

}  // namespace

Keyframe keyframe_of(const Camera& camera, double seconds) {
  return {seconds, camera.target, -camera.forward(), camera.up(), camera.distance};
}

Camera camera_of(const Keyframe& keyframe) {
  return {keyframe.target, keyframe.distance, orientation_from(keyframe.from, keyframe.up)};
}

std::vector<Keyframe> turntable_path(const Camera& camera, glm::dvec3 normal, std::size_t frames,
                                     double frames_per_second) {
  const double upright = glm::dot(normal, camera.up());
  const bool suits = std::abs(upright) > 0.3 && std::abs(glm::dot(normal, camera.right())) < 0.3;
  const glm::dvec3 axis = suits ? std::copysign(1.0, upright) * normal : camera.up();
  std::vector<Keyframe> path;
  for (std::size_t frame = 0; frame < frames; ++frame) {
    const double angle = 2 * std::numbers::pi * static_cast<double>(frame) / static_cast<double>(frames);
    path.push_back(
        keyframe_of({camera.target, camera.distance, glm::angleAxis(angle, axis) * camera.orientation},
                    static_cast<double>(frame) / frames_per_second));
  }
  return path;
}

Camera camera_on_path(std::span<const Keyframe> path, double seconds) {
  if (seconds <= path.front().seconds) return camera_of(path.front());
  if (seconds >= path.back().seconds) return camera_of(path.back());
  const std::vector<Pose> poses = poses_of(path);
  const auto after = static_cast<std::size_t>(
      std::ranges::upper_bound(path, seconds, {}, &Keyframe::seconds) - path.begin());
  const double length = path[after].seconds - path[after - 1].seconds;
  const double t = (seconds - path[after - 1].seconds) / length;
  Pose pose{};
  for (std::size_t part = 0; part < pose.size(); ++part) {
    const auto slope = [&](std::size_t key) {
      return (poses[key].at(part) - poses[key - 1].at(part)) / (path[key].seconds - path[key - 1].seconds);
    };
    // A tangent is at most three times either slope, so that the curve does not overshoot and a repeated
    // keyframe holds still.
    const auto tangent = [&](std::size_t key) {
      if (key == 0 || key + 1 == path.size() || slope(key) * slope(key + 1) <= 0) return 0.0;
      const double limit = 3 * std::min(std::abs(slope(key)), std::abs(slope(key + 1)));
      return std::clamp((slope(key) + slope(key + 1)) / 2, -limit, limit);
    };
    pose.at(part) =
        poses[after - 1].at(part) +
        length * t *
            (slope(after) * t * (3 - 2 * t) + (1 - t) * (tangent(after - 1) * (1 - t) - tangent(after) * t));
  }
  return {{pose[0], pose[1], pose[2]},
          std::exp(pose[3]),
          glm::normalize(glm::dquat(pose[4], pose[5], pose[6], pose[7]))};
}

}  // namespace polyglow
