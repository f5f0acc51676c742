#pragma once

#include "app/engine/live_run.hpp"
#include "app/ui/window.hpp"

namespace polyglow {

/// The window's camera. It keeps the particles framed until the user pans or zooms.
class CameraRig {
 public:
  explicit CameraRig(const Staging& staging = {}) : staging_(staging) {}

  /// `height` is the picture's, in the input's coordinates. Returns whether the camera is still gliding.
  bool update(const Input& input, const LiveStatus& status, double aspect, double height);

  /// Goes back to the first direction, and to framing the particles.
  void reframe() { *this = CameraRig(staging_); }

  /// None until the run has started.
  [[nodiscard]] const std::optional<Camera>& camera() const { return camera_; }

 private:
  bool follow(const LiveStatus& status, double aspect);

  Staging staging_;
  std::optional<Camera> camera_;
  Camera goal_;
  bool following_ = true;
  std::shared_ptr<const std::vector<glm::dvec3>> framed_;
  double framed_aspect_ = 0;
  double home_distance_ = 0;
  Stopwatch since_update_;
};

}  // namespace polyglow
