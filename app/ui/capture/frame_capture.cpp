#include "app/ui/capture/frame_capture.hpp"

#include "app/engine/frames/annotations.hpp"
#include "app/engine/frames/camera/camera_path.hpp"

namespace polyglow {

LegendInfo legend_facts(const FrameRequest& frame, const InputUnits& units) {
  const View& view = frame.view;
  return {units,     time_after(units, frame.info->time, view.lead), view.camera.span(), view.colouring,
          view.look, annotations_of(view, *frame.info, units)};
}

void FrameCapture::shoot(Shot shot) {
  if (!busy()) shot_ = std::move(shot);
}

void FrameCapture::record(Video video) {
  if (busy()) return;
  stop_on_error([&] {
    file_ =
        std::make_shared<VideoFile>(video.path, video.size.x, video.size.y, video.schedule.frames_per_second);
    video_ = std::move(video);
    frames_done_ = 0;
    since_start_ = {};
    messages_.dismiss();
  });
}

void FrameCapture::stop() {
  if (file_)
    tasks_.start("Finishing the video", [file = std::exchange(file_, nullptr)] { return file->finish(); });
  shot_.reset();
  video_.reset();
  seek_.reset();
  revision_.reset();
}

void FrameCapture::stop_on_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception&) {
    file_.reset();
    stop();
    messages_.warn(current_failure());
  }
}

void FrameCapture::request(const View& view) {
  // An earlier picture of the same view may still be on its way. Asking for nothing first gives this request
  // a new revision.
  pane_.frames().request({});
  revision_ = pane_.frames().request(view);
}

void FrameCapture::request_next(LiveRun& run, const LiveStatus& status, const ViewSource& view_source) {
  if (revision_) return;
  stop_on_error([&] {
    if (video_) return request_video_frame(run, status, view_source);
    View view = view_source(shot_->size, 0);
    if (shot_->projected) view.colouring = Colouring::projected_density;
    request(view);
  });
}

void FrameCapture::request_video_frame(LiveRun& run, const LiveStatus& status,
                                       const ViewSource& view_source) {
  const FrameSchedule& schedule = video_->schedule;
  if (!seek_) {
    // The workers need not draw the steps between two frames.
    pane_.frames().request({});
    const double position = schedule.position(frames_done_);
    seek_ = run.seek_to(schedule.start == FrameSchedule::from_here ? position : std::max(position, 0.0));
  }
  if (!file_->ready() || status.arrival.number != *seek_) return;
  if (!status.arrival.lead) return stop();
  if (schedule.start == FrameSchedule::from_here) video_->schedule.start = status.arrival.progress;
  View view = view_source(video_->size, frames_done_ > 0 ? 1 / schedule.frames_per_second : 0);
  view.lead = *status.arrival.lead;
  if (!video_->camera_path.empty()) {
    view.camera = camera_on_path(video_->camera_path, schedule.seconds(frames_done_));
    view.follows = false;
  }
  request(view);
}

void FrameCapture::receive() {
  const FrameRequest& frame = *pane_.frame();
  if (frame.stamp.revision != revision_) return;
  stop_on_error([&] {
    if (shot_) {
      shot_->take();
      return stop();
    }
    Image image{frame.view.width, frame.view.height, read_pixels(pane_.compositor().picture())};
    file_->add(video_->legend ? with_legend(std::move(image), legend_facts(frame, video_->units))
                              : std::move(image));
    seek_.reset();
    revision_.reset();
    if (++frames_done_ == video_->schedule.frames) stop();
  });
}

}  // namespace polyglow
