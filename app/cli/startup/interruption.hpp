#pragma once

#include <functional>
#include <thread>

namespace polyglow {

/// While it lives, the first of the stop_signals() calls `on_signal` on another thread, so that a run can
/// stop and still write its outputs. Only a second SIGINT or SIGTERM ends the process at once: the others
/// repeat by themselves, and a scheduler follows its warning with SIGTERM. Only one may exist at a time.
class Interruption {
 public:
  explicit Interruption(std::function<void()> on_signal);
  ~Interruption();

 private:
  std::jthread watcher_;
};

/// Keeps a pipe that closes from now on for the next Interruption to act on. A run prints while it is set up,
/// and how it ends must not depend on how soon its reader leaves. Other signals end the set-up at once.
void defer_closed_pipe();

}  // namespace polyglow
