#pragma once

#include "app/engine/frames/camera/auto_camera.hpp"
#include "app/engine/frames/frame_schedule.hpp"
#include "app/engine/frames/offscreen.hpp"

namespace polyglow {

/// Gives the view of each frame of a video in turn. It follows the camera path of its settings or, with none,
/// keeps the particles in view as the window does. The system must outlive it.
class VideoCamera {
 public:
  /// `first` is the view of the first frame, with its colour range fitted.
  VideoCamera(ParticleSystem& system, const ViewSettings& view_settings, const View& first)
      : system_(system),
        path_(view_settings.path),
        view_(first),
        auto_camera_(view_settings, first.camera.orientation) {}

  const View& view(const FrameSchedule& schedule, std::size_t frame, double lead);

 private:
  ParticleSystem& system_;
  std::vector<Keyframe> path_;
  View view_;
  AutoCamera auto_camera_;
};

}  // namespace polyglow
