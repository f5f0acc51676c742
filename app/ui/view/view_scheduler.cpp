#include "app/ui/view/view_scheduler.hpp"

#include "app/engine/frames/camera/camera_path.hpp"
#include "app/engine/frames/finishing.hpp"
#include "app/engine/workers/placement/memory_budget.hpp"
#include "app/ui/panels/panels.hpp"

namespace polyglow {
namespace {

/// Drafts go on for this long after the camera's last move.
constexpr double draft_seconds = 0.2;

View view_of(const CameraRig& rig, const Choices& choices, glm::ivec2 size) {
  return {.camera = rig.camera().value(),
          .width = size.x,
          .height = size.y,
          .colouring = choices.chosen_colouring(),
          .look = choices.look,
          .follows = choices.following,
          .tags = choices.tags};
}

/// Moves the camera along its path during a preview, and returns whether one is in progress.
bool preview_path(Choices& choices, CameraRig& rig) {
  if (!choices.path_preview || choices.path.empty()) return false;
  const double seconds = choices.path_preview->seconds();
  rig.place(camera_on_path(choices.path, seconds));
  if (seconds > choices.path.back().seconds) choices.path_preview.reset();
  return true;
}

}  // namespace

void ViewScheduler::begin() {
  pane_.forget();
  pictures_ = 0;
  prepared_ = {};
  since_requested_.clear();
  latency_seconds_ = 0;
  frames_per_second_ = 0;
  since_rate_.reset();
}

bool ViewScheduler::request_view(const ViewContext& context, const Input& input) {
  CameraRig& rig = context.rig;
  const glm::dvec2 window = glm::max(window_.size(), 1);
  glm::dvec2 room = picture_room(context, window).size;
  if (context.choices.frame_guide) {
    const glm::dvec2 video(context.settings.video_width, context.settings.video_height);
    room = video * std::min(room.x / video.x, room.y / video.y);
  }
  prepare_run(context);
  fit_colour_range(context);
  if (context.frame_capture.busy() && rig.camera()) {
    request_for_capture(context, input, room);
    return false;
  }
  if (window_.minimised()) {
    pane_.frames().request({});
    return false;
  }
  const bool previewing = preview_path(context.choices, rig);
  const bool moving = rig.update(input, context.status, room.x / room.y, room.y);
  if (input.moves_camera() || previewing || rig.turning()) since_camera_moved_.emplace();
  if (drafting() && since_camera_moved_->seconds() > draft_seconds) since_camera_moved_.reset();
  if (!rig.camera()) return false;
  full_size_ = glm::max(glm::round(room / window * glm::dvec2(window_.framebuffer_size())), 1.0);
  const View view = view_of(rig, context.choices, full_size_);
  // A camera that only glides by itself need not take time from the steps.
  const std::uint64_t revision = pane_.frames().request(
      drafting() && context.settings.drafts ? pane_.draft_of(view) : view, moving && !drafting());
  if (revision > shown_revision_) since_requested_.try_emplace(revision);
  return moving || drafting();
}

/// Asks the run for the field and the labels that the view needs, whenever those change.
void ViewScheduler::prepare_run(const ViewContext& context) {
  const Colouring colouring = context.choices.chosen_colouring();
  const Look& look = context.choices.look;
  const std::pair wanted(colouring == Colouring::field ? look.field : "", look.labels);
  if (std::exchange(prepared_, wanted) != wanted)
    context.run.call(
        [colouring, look](ParticleSystem& system) { system.inspector().prepare_for(colouring, look); });
}

/// During a capture the camera moves by the video's clock, and not by the wall clock.
void ViewScheduler::request_for_capture(const ViewContext& context, const Input& input, glm::dvec2 room) {
  const auto move_camera = [&](const Input& by, glm::dvec2 size, double seconds) {
    context.rig.update(by, context.status, size.x / size.y, room.y, seconds);
  };
  if (input.moves_camera()) move_camera(input, room, 0);
  context.frame_capture.request_next(context.run, context.status, [&](glm::ivec2 size, double seconds) {
    // A worker that ran out of memory would end the run, so the first picture's size is checked.
    if (seconds == 0) check_picture_memory(size.x, size.y, context.status.workers, devices_);
    // A video may start at another step than the picture's, so its camera first comes to rest there.
    if (context.frame_capture.recording()) move_camera({}, size, seconds > 0 ? seconds : 60);
    return view_of(context.rig, context.choices, size);
  });
}

bool ViewScheduler::receive_picture(const ViewContext& context) {
  if (context.status.paused || context.frame_capture.busy()) since_rate_.reset();
  if (!pane_.update(context.choices.stops)) return false;
  count_frame();
  const FrameRequest& frame = *pane_.frame();
  fit_colour_range(context);
  shown_revision_ = frame.stamp.revision;
  ++pictures_;
  if (context.choices.following && frame.view.follows && frame.info->watched)
    context.rig.hold_on(frame.view.camera.target);
  context.frame_capture.receive();
  return true;
}

/// The rate is found once a second, and sooner if there is none yet.
void ViewScheduler::count_frame() {
  if (since_rate_) {
    const double seconds = since_rate_->seconds();
    const double rate = static_cast<double>(++rate_frames_) / seconds;
    if (seconds > 1 || (frames_per_second_ == 0 && rate_frames_ > 2)) frames_per_second_ = rate;
    if (seconds <= 1) return;
  }
  since_rate_.emplace();
  rate_frames_ = 0;
}

/// The range is fitted once, when it is first needed, so that colours keep their meaning as the run goes on.
void ViewScheduler::fit_colour_range(const ViewContext& context) {
  Look& look = context.choices.look;
  if (look.range) return;
  const Colouring colouring = context.choices.chosen_colouring();
  const std::optional<FrameRequest>& frame = pane_.frame();
  if (colouring == Colouring::field) {
    if (frame && frame->info->marks.field && frame->info->marks.field->name == look.field)
      look.range = frame->info->marks.field->usual;
  } else if (is_mean(colouring) && context.status.sample) {
    look.range = fit_range(*context.status.sample, colouring, look);
  } else if (colouring == Colouring::projected_density && frame && frame->view.colouring == colouring) {
    look.range = fit_range(read_density(pane_.compositor(), *frame));
    Window::wake();
  }
}

void ViewScheduler::note_presented() {
  const auto waiting = since_requested_.upper_bound(shown_revision_);
  if (waiting != since_requested_.begin()) latency_seconds_ = since_requested_.begin()->second.seconds();
  since_requested_.erase(since_requested_.begin(), waiting);
}

std::optional<View> ViewScheduler::full_view(const CameraRig& rig, const Choices& choices) const {
  if (full_size_.y == 0 || !rig.camera()) return std::nullopt;
  return view_of(rig, choices, full_size_);
}

}  // namespace polyglow
