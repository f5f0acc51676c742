#include "app/ui/capture/frame_capture.hpp"

#include "app/engine/frames/camera/camera_path.hpp"

namespace polyglow {

LegendFacts legend_facts(const FrameRequest& ticket, const InputUnits& units) {
  const View& view = ticket.view;
  return {units, ticket.moment->time + view.lead, view.camera.span(), view.colouring, view.look};
}

void FrameCapture::shoot(Shot shot) {
  if (!busy()) shot_ = std::move(shot);
}

void FrameCapture::record(Video video) {
  if (busy()) return;
  guarded([&] {
    file_ = std::make_shared<VideoFile>(video.path, video.size.x, video.size.y, video.film.frames_per_second);
    video_ = std::move(video);
    frame_ = 0;
    since_start_ = {};
    tasks_.dismiss();
  });
}

void FrameCapture::stop() {
  if (file_)
    tasks_.start("Finishing the video", [file = std::exchange(file_, nullptr)] { return file->finish(); });
  shot_.reset();
  video_.reset();
  winding_.reset();
  revision_.reset();
}

void FrameCapture::guarded(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception&) {
    file_.reset();
    stop();
    tasks_.complain(current_failure());
  }
}

void FrameCapture::request(const View& view) {
  // The same view of an earlier instant may still be out.
  pane_.frames().request({});
  revision_ = pane_.frames().request(view);
}

void FrameCapture::order(LiveRun& run, const LiveStatus& status, const Viewing& viewing) {
  if (revision_) return;
  guarded([&] {
    if (video_) return order_frame(run, status, viewing);
    View view = viewing(shot_->size, 0);
    if (shot_->projected) view.colouring = Colouring::projected_density;
    request(view);
  });
}

void FrameCapture::order_frame(LiveRun& run, const LiveStatus& status, const Viewing& viewing) {
  const FrameSchedule& film = video_->film;
  if (!winding_) {
    // Nobody would see the steps between two frames.
    pane_.frames().request({});
    winding_ = run.seek_to(film.position(frame_));
  }
  if (!file_->ready() || status.arrival.number != *winding_) return;
  if (!status.arrival.lead) return stop();
  if (film.start == FrameSchedule::from_here) video_->film.start = status.arrival.progress;
  View view = viewing(video_->size, frame_ > 0 ? 1 / film.frames_per_second : 0);
  view.lead = *status.arrival.lead;
  if (!video_->camera_path.empty()) {
    view.camera = camera_on_path(video_->camera_path, film.seconds(frame_));
    view.follows = false;
  }
  request(view);
}

void FrameCapture::receive() {
  const FrameRequest& ticket = *pane_.ticket();
  if (ticket.stamp.revision != revision_) return;
  guarded([&] {
    if (shot_) {
      shot_->take();
      return stop();
    }
    Image image{ticket.view.width, ticket.view.height, read_pixels(pane_.compositor().picture())};
    file_->add(video_->legend ? with_legend(std::move(image), legend_facts(ticket, video_->units))
                              : std::move(image));
    winding_.reset();
    revision_.reset();
    if (++frame_ == video_->film.frames) stop();
  });
}

}  // namespace polyglow
