#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <stop_token>

#include "app/engine/live/live_status.hpp"

namespace polyglow {

class LiveSystem;

/// The channel between a window and the thread of its live run. Commands go one way, and the status the
/// other.
class LiveChannel {
 public:
  using Command = std::function<void(LiveSystem&)>;

  /// `on_change` is called on the run's thread when the status has changed in a way that no new picture will
  /// announce.
  LiveChannel(LiveStatus status, std::function<void()> on_change)
      : on_change_(std::move(on_change)), status_(std::move(status)) {}

  // These are for the window's thread.

  /// An `urgent` command abandons the step in progress.
  void post(Command command, bool urgent);
  /// Asks the run's thread to end, once it has carried out the waiting commands.
  void close();
  [[nodiscard]] LiveStatus status() const;

  // These are for the run's thread.

  struct Batch {
    std::deque<Command> commands;
    std::stop_token stop;  ///< The next urgent command stops this.
    bool closed = false;
  };

  /// Returns the waiting commands, without waiting for any.
  Batch take();
  /// Waits that long, or until there is a command.
  void wait(double seconds);
  void publish(const LiveStatus& status);
  /// Says that the thread has ended, with or without a failure.
  void publish_end(bool failed);

 private:
  std::function<void()> on_change_;
  mutable std::mutex mutex_;
  std::condition_variable posted_;
  std::deque<Command> commands_;
  std::stop_source interruption_;
  bool closed_ = false;
  LiveStatus status_;
};

}  // namespace polyglow
