#include "app/ui/view/camera_rig.hpp"

#include <algorithm>
#include <utility>

#include "app/engine/frames/camera/facing.hpp"

namespace polyglow {

bool CameraRig::update(const Input& input, const LiveStatus& status, double aspect, double height,
                       std::optional<double> seconds) {
  const double elapsed = std::min(std::exchange(since_update_, {}).seconds(), 0.1);
  if (!status.landmarks) return false;
  if (!camera_) {
    camera_ = auto_camera_.emplace(view_settings_, status.orientation).aim(status.landmarks, aspect);
    home_distance_ = camera_->distance;
  }
  const glm::dvec2 to_heights(1 / height, -1 / height);
  camera_->orbit(input.orbit * to_heights);
  if (input.orbit != glm::dvec2(0)) turning_to_.reset();
  if (input.pan != glm::dvec2(0)) centring_on_.reset();
  if (input.zoom != 0) zooming_to_.reset();
  if (input.pan != glm::dvec2(0) || input.zoom != 0) {
    auto_camera_.reset();
    camera_->pan(input.pan * to_heights);
    camera_->zoom(input.zoom);
    // Beyond these limits, fp32 cannot tell particles apart, or they all fall in one pixel.
    camera_->distance = std::clamp(camera_->distance, 1e-5 * home_distance_, 1e4 * home_distance_);
  }
  if (auto_camera_) auto_camera_->aim(status.landmarks, aspect);
  return glide(seconds.value_or(elapsed));
}

bool CameraRig::glide(double seconds) {
  Camera& camera = *camera_;
  const double part = 1 - std::exp(-seconds / 0.1);
  if (turning_to_) {
    const bool near = std::abs(glm::dot(camera.orientation, *turning_to_)) > 1 - 1e-6;
    camera.orientation =
        near ? *std::exchange(turning_to_, {}) : glm::slerp(camera.orientation, *turning_to_, part);
  }
  if (centring_on_) {
    const bool near = glm::distance(camera.target, *centring_on_) < 1e-3 * camera.distance;
    camera.target = near ? *std::exchange(centring_on_, {}) : glm::mix(camera.target, *centring_on_, part);
  }
  if (zooming_to_) {
    const double ratio = *zooming_to_ / camera.distance;
    camera.distance = std::abs(ratio - 1) < 1e-3 ? *std::exchange(zooming_to_, {})
                                                 : camera.distance * std::pow(ratio, part / 2);
  }
  return (auto_camera_ && auto_camera_->glide(camera, seconds)) || turning();
}

void CameraRig::reframe() {
  go_home();
  view_settings_.target.reset();
  view_settings_.distance.reset();
}

void CameraRig::turn_to_disk(const Readings& sample, bool along) {
  if (!camera_) return;
  // The particles near the target are preferred, so that the turn suits whichever galaxy is in view.
  Particles nearby;
  Particles all;
  for (const Reading& reading : sample) {
    all.push_back(reading.particle);
    if (glm::distance(reading.particle.position, camera_->target) < camera_->span())
      nearby.push_back(reading.particle);
  }
  const glm::dquat from_above = facing(nearby.size() >= 100 ? nearby : all);
  const glm::dquat orientation = along ? edge_on(from_above) : from_above;
  turning_to_ = orientation;
  if (auto_camera_) auto_camera_.emplace(view_settings_, orientation);
}

void CameraRig::centre_on(glm::dvec3 target, double box_side) {
  auto_camera_.reset();
  centring_on_ = camera_ ? camera_->nearest_image(target, box_side) : target;
}

void CameraRig::fly(double part) {
  if (camera_)
    centre_on(centring_on_.value_or(camera_->target) + part * camera_->distance * camera_->forward());
}

void CameraRig::hold_on(glm::dvec3 target) {
  auto_camera_.reset();
  centring_on_.reset();
  if (camera_) camera_->target = target;
}

void CameraRig::place(const Camera& camera) {
  camera_ = {camera.target, camera.distance, camera.orientation};
  if (home_distance_ == 0) home_distance_ = camera.distance;
  auto_camera_.reset();
  turning_to_.reset();
  centring_on_.reset();
  zooming_to_.reset();
}

void CameraRig::save(ViewSettings& view_settings) const {
  if (!camera_) return;
  view_settings.from = -camera_->forward();
  view_settings.up = camera_->up();
  view_settings.target = auto_camera_ ? view_settings_.target : camera_->target;
  view_settings.distance = auto_camera_ ? view_settings_.distance : camera_->distance;
}

}  // namespace polyglow
