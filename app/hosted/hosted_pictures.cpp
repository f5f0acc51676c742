#include "app/hosted/hosted_pictures.hpp"

#include <fmt/format.h>

#include <typeinfo>

#include "app/engine/frames/annotations.hpp"
#include "app/engine/frames/camera/video_camera.hpp"
#include "app/io/media/legend.hpp"
#include "app/io/media/video_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/setting.hpp"

namespace polyglow {
namespace {

constexpr int largest_side = 16384;

/// The renderer reports a failure of the OpenGL driver as a plain std::runtime_error. This makes it a
/// DeviceFault, and lets every more specific exception pass.
template <typename Draw>
auto with_gl_faults(const Draw& draw) try {
  return draw();
} catch (const std::runtime_error& error) {
  if (typeid(error) != typeid(std::runtime_error)) throw;
  throw DeviceFault(error.what());
}

/// Returns the scene's view settings, overridden by whatever the request sets.
ViewSettings overridden(ViewSettings view_settings, const PictureRequest& view) {
  if (std::min(view.width, view.height) < 1 || std::max(view.width, view.height) > largest_side)
    throw InputError(fmt::format("a picture has from 1 to {} pixels a side, not {}x{}", largest_side,
                                 view.width, view.height));
  const auto length = [](const std::optional<glm::dvec3>& vector) {
    return vector ? glm::length(*vector) : 1;
  };
  if (!std::isnormal(length(view.from)) || !std::isnormal(length(view.up)))
    throw InputError("a view's from and up must be directions");
  if (!std::isfinite(length(view.target) + view.exposure))
    throw InputError("a view's target and exposure must be finite");
  if (view.target) view_settings.target = view.target;
  if (view.from) view_settings.from = glm::normalize(*view.from);
  if (view.up && !view_settings.from)
    throw InputError("a view's up needs from, the direction of the camera; set it");
  if (view.up) view_settings.up = glm::normalize(*view.up);
  if (view.distance && !SettingRange::above(0).contains(*view.distance))
    throw InputError(fmt::format("a view's distance must be above 0, not {}", *view.distance));
  if (view.distance) view_settings.distance = view.distance;
  view_settings.exposure += view.exposure;
  if (view.colouring > Colouring::projected_density)
    throw InputError("a view's colouring is none of its choices");
  if (view.colouring) view_settings.recolour(*view.colouring);
  return view_settings;
}

}  // namespace

View HostedPictures::view(Simulation& simulation, const PictureRequest& request) {
  const ViewSettings view_settings = overridden(view_settings_, request);
  if (!offscreen_) {
    auto offscreen = with_gl_faults([&] { return make_kept_if_hung<Offscreen>(std::nullopt, near_); });
    simulation.attach(offscreen->screen());
    offscreen_ = std::move(offscreen);
  }
  // The picture uses the solver's smoothing lengths, which come with the forces.
  if (traits_of(simulation.parameters().solver).smoothing_lengths) simulation.measure();
  const View view = view_from(simulation, view_settings, request.width, request.height);
  return with_gl_faults([&] { return offscreen_->fitted(simulation, view); });
}

Image HostedPictures::draw(Simulation& simulation, const View& view, const PictureRequest& request) {
  Image image{
      view.width, view.height, with_gl_faults([&] {
        return read_pixels(offscreen_->render(simulation, view, view_settings_.exposure + request.exposure));
      })};
  if (!request.legend) return image;
  return with_legend(std::move(image), {units_, time_after(units_, simulation.time(), view.lead),
                                        view.camera.span(), view.colouring, view.look,
                                        annotations_of(view, *simulation.inspector().frame_info(), units_)});
}

Image HostedPictures::render(Simulation& simulation, const PictureRequest& request) {
  return draw(simulation, view(simulation, request), request);
}

bool HostedPictures::record(Simulation& simulation, const VideoRequest& video, const PictureRequest& request,
                            const std::stop_token& stop, const std::function<void(double)>& report) {
  if (video.frames == 0 || video.frames > 999'999U || !SettingRange{1, 240}.contains(video.frames_per_second))
    throw InputError("a video has from 1 to 999999 frames, and from 1 to 240 of them a second");
  if (!std::isfinite(video.until.value_or(0))) throw InputError("a video's end must be finite");
  const View first = view(simulation, request);
  VideoFile file(video.path, request.width, request.height, video.frames_per_second, video.overwrite);
  video.until ? simulation.head_for(*video.until) : simulation.set_backwards(false);
  const FrameSchedule schedule =
      plan_run_frames(simulation, video.frames, video.frames_per_second, std::nullopt, video.until);
  ViewSettings view_settings = overridden(view_settings_, request);
  if (request.target || request.from || request.distance) view_settings.path.clear();
  VideoCamera camera(simulation, view_settings, first);
  std::size_t frame = 0;
  try {
    for (; frame < schedule.frames && !stop.stop_requested(); ++frame) {
      const std::optional<double> lead = seek_frame(simulation, schedule.position(frame), stop);
      if (!lead) break;
      file.add(draw(simulation, camera.view(schedule, frame, *lead), request));
      if (report) report(static_cast<double>(frame + 1) / static_cast<double>(schedule.frames));
    }
  } catch (const StepsFailed&) {
    file.finish();
    throw;
  }
  file.finish();
  // No step is shortened for a picture, so the run may still be short of its end.
  while (video.until && simulation.advance_towards(*video.until, SIZE_MAX, stop) > 0) {
  }
  return !stop.stop_requested();
}

}  // namespace polyglow
