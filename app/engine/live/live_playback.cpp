#include "app/engine/live/live_playback.hpp"

#include <cmath>
#include <utility>

namespace polyglow {

void LivePlayback::set_paused(bool paused) {
  LiveSystem::set_paused(paused);
  since_shown_ = {};
  if (!paused && status_.playhead == playback_.end()) status_.playhead = 0;
}

void LivePlayback::set_pace(double snapshots_per_second, bool looping) {
  snapshots_per_second_ = snapshots_per_second;
  looping_ = looping;
}

void LivePlayback::work(const std::stop_token& stop) {
  publish();
  if (seek_) return seek(stop);
  move_playhead();
  const double playhead = status_.playhead;
  if (shown_ == playhead) return channel_.wait(refresh_seconds);

  // A snapshot that is late holds the playhead up, so that none is skipped for it.
  const bool read = attempt([&] { playback_.wait_for(playhead, stop); });
  since_shown_ = {};
  status_.unreadable = !read || !attempt([&] { playback_.show(playhead, stop); });
  if (status_.unreadable) status_.paused = true;
  if (!stop.stop_requested()) shown_ = playhead;
  if (!status_.paused) channel_.wait(0.008);
}

void LivePlayback::move_playhead() {
  double& playhead = status_.playhead;
  if (single_steps_ > 0)
    playhead = std::floor(playhead) + static_cast<double>(std::exchange(single_steps_, 0));
  if (!status_.paused && shown_ == playhead)
    playhead += std::min(since_shown_.seconds(), 0.25) * snapshots_per_second_;
  if (playhead < playback_.end()) return;
  // The last snapshot is shown before a loop starts again.
  playhead = looping_ && !status_.paused && shown_ == playback_.end() ? 0 : playback_.end();
  status_.paused = status_.paused || !looping_;
}

void LivePlayback::seek(const std::stop_token& stop) {
  bool shown = false;
  attempt([&] { shown = playback_.show(seek_->position, stop); });
  if (!shown && stop.stop_requested()) return;
  shown_ = status_.playhead = std::min(seek_->position, playback_.end());
  arrive(shown ? std::optional(0.0) : std::nullopt);
}

}  // namespace polyglow
