#pragma once

#include <functional>
#include <thread>

namespace polyglow {

/// While it lives, a first SIGINT or SIGTERM calls `on_signal` on another thread, so that a run can stop and
/// still write its outputs. A second one ends the process as usual. One exists at a time.
class Interruption {
 public:
  explicit Interruption(std::function<void()> on_signal);
  ~Interruption();

 private:
  std::jthread watcher_;
};

}  // namespace polyglow
