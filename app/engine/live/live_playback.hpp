#pragma once

#include <algorithm>

#include "app/engine/frames/frame_schedule.hpp"
#include "app/engine/live/live_system.hpp"
#include "app/engine/playback/playback.hpp"

namespace polyglow {

/// Plays a series of snapshots by the wall clock. A single step goes to the next snapshot.
class LivePlayback final : public LiveSystem {
 public:
  LivePlayback(Playback& playback, LiveChannel& channel)
      : LiveSystem(playback, channel), playback_(playback) {}

  void work(const std::stop_token& stop) override;
  void set_paused(bool paused) override;
  void reset() override { status_.playhead = 0; }

  void set_playhead(double position) { status_.playhead = std::clamp(position, 0.0, playback_.end()); }
  void set_pace(double snapshots_per_second, bool looping);

 private:
  [[nodiscard]] double progress() const override { return status_.playhead; }
  void seek(const std::stop_token& stop);
  void move_playhead();

  Playback& playback_;
  std::optional<double> shown_;  ///< The position that the workers hold.
  double snapshots_per_second_ = usual_snapshots_per_second;
  bool looping_ = false;
  Stopwatch since_shown_;
};

}  // namespace polyglow
