#include "app/engine/frames/frame_channel.hpp"

#include <utility>

namespace polyglow {

std::uint64_t FrameChannel::request(const View& view, bool can_wait) {
  const std::scoped_lock lock(mutex_);
  if (view != view_) {
    view_ = view;
    ++stamp_.revision;
    view_is_new_ = true;
  }
  const bool step_is_near = std::max(step_seconds_, since_step_.seconds()) < 1.0 / 30;
  out_of_date_ = out_of_date_ || (view_is_new_ && !(can_wait && step_is_near));
  issue_if_due();
  return stamp_.revision;
}

bool FrameChannel::consume(const Consumer& consumer) {
  std::unique_lock lock(mutex_);
  if (!complete()) return false;
  const FrameRequest frame = *pending_;
  consuming_ = true;
  lock.unlock();

  std::exception_ptr failure;
  void* consumed = nullptr;
  try {
    consumed = consumer(frame, layers_);
  } catch (...) {
    failure = std::current_exception();
  }

  lock.lock();
  consumed_ = consumed;
  consuming_ = false;
  pending_.reset();
  changed_.notify_all();
  if (failure) std::rethrow_exception(failure);
  issue_if_due();
  return true;
}

void FrameChannel::attach(std::size_t workers, std::function<void()> on_request) {
  const std::scoped_lock lock(mutex_);
  on_request_ = std::move(on_request);
  layers_.assign(workers, {});
  failed_ = false;
}

void FrameChannel::detach() {
  std::unique_lock lock(mutex_);
  held_ = true;
  changed_.wait(lock, [&] { return !consuming_; });
  pending_.reset();
  on_request_ = nullptr;
}

bool FrameChannel::watched() {
  const std::scoped_lock lock(mutex_);
  return view_.width > 0;
}

void FrameChannel::hold() {
  const std::scoped_lock lock(mutex_);
  held_ = true;
}

void FrameChannel::show(std::uint64_t step, std::shared_ptr<const FrameInfo> info) {
  const std::scoped_lock lock(mutex_);
  info_ = std::move(info);
  stamp_.step = step;
  step_seconds_ = std::exchange(since_step_, {}).seconds();
  held_ = false;
  out_of_date_ = true;
  issue_if_due();
}

void FrameChannel::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return complete() || failed_; });
}

std::optional<FrameRequest> FrameChannel::take(std::size_t rank) {
  const std::scoped_lock lock(mutex_);
  if (!pending_ || taken_[rank]) return std::nullopt;
  taken_[rank] = true;
  return pending_;
}

void FrameChannel::publish(std::size_t rank, Stamp stamp, const Layer& layer) {
  std::unique_lock lock(mutex_);
  if (!pending_) return;
  if (stamp != pending_->stamp) throw std::logic_error("a worker drew another instant than the picture's");
  layers_[rank] = layer;
  pending_->seconds = std::max(pending_->seconds, layer.seconds);
  ++published_;
  if (!complete()) return;
  changed_.notify_all();
  lock.unlock();
  on_complete_();
}

void FrameChannel::fail() {
  const std::scoped_lock lock(mutex_);
  failed_ = true;
  changed_.notify_all();
}

void FrameChannel::issue_if_due() {
  if (pending_ || held_ || !out_of_date_ || view_.width <= 0 || view_.height <= 0) return;
  pending_ = {view_, stamp_, consumed_, info_};
  Camera& camera = pending_->view.camera;
  if (view_.follows && info_ && info_->watched) camera.target = info_->watched->place_after(view_.lead);
  if (view_.colouring == Colouring::projected_density) camera.orthographic = true;
  taken_.assign(layers_.size(), false);
  published_ = 0;
  out_of_date_ = view_is_new_ = false;
  on_request_();
}

}  // namespace polyglow
