#include "app/engine/frames/camera/video_camera.hpp"

#include "app/engine/frames/camera/camera_path.hpp"

namespace polyglow {

const View& VideoCamera::view(const FrameSchedule& schedule, std::size_t frame, double lead) {
  view_.lead = lead;
  if (!path_.empty()) {
    view_.camera = camera_on_path(path_, schedule.seconds(frame));
  } else if (frame > 0) {
    auto_camera_.aim(std::make_shared<const std::vector<glm::dvec3>>(system_.inspector().landmarks()),
                     view_.aspect());
    auto_camera_.glide(view_.camera, 1 / schedule.frames_per_second);
  }
  return view_;
}

}  // namespace polyglow
