#include "app/engine/live/live_channel.hpp"

#include <utility>

namespace polyglow {

void LiveChannel::post(Command command, bool urgent) {
  const std::scoped_lock lock(mutex_);
  commands_.push_back(std::move(command));
  if (urgent) interruption_.request_stop();
  posted_.notify_one();
}

void LiveChannel::close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  interruption_.request_stop();
  posted_.notify_one();
}

LiveStatus LiveChannel::status() const {
  const std::scoped_lock lock(mutex_);
  return status_;
}

LiveChannel::Batch LiveChannel::take() {
  const std::scoped_lock lock(mutex_);
  if (interruption_.stop_requested()) interruption_ = {};
  return {std::exchange(commands_, {}), interruption_.get_token(), closed_};
}

void LiveChannel::wait(double seconds) {
  std::unique_lock lock(mutex_);
  posted_.wait_for(lock, std::chrono::duration<double>(seconds),
                   [&] { return closed_ || !commands_.empty(); });
}

void LiveChannel::publish(const LiveStatus& status) {
  std::unique_lock lock(mutex_);
  // While the system runs, each new picture wakes the window anyway.
  const bool news = status.paused != status_.paused || status.deploying != status_.deploying ||
                    status.trouble != status_.trouble || (status.paused && status != status_);
  status_ = status;
  lock.unlock();
  if (news) on_change_();
}

void LiveChannel::publish_end(bool failed) {
  {
    const std::scoped_lock lock(mutex_);
    status_.failed = failed;
  }
  on_change_();
}

}  // namespace polyglow
