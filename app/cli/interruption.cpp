#include "app/cli/interruption.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

namespace polyglow {
namespace {

/// A signal handler can reach nothing but a static flag.
std::atomic<bool>& signalled() {
  static constinit std::atomic<bool> flag = false;
  return flag;
}

void handle_with(void (*handler)(int)) {
  for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, handler));
}

}  // namespace

Interruption::Interruption(std::function<void()> on_signal)
    : watcher_([on_signal = std::move(on_signal)](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(100),
                                 [] { return signalled().load(); })) {
          if (stop.stop_requested()) return;
        }
        handle_with(SIG_DFL);
        on_signal();
      }) {
  handle_with([](int) { signalled() = true; });
}

Interruption::~Interruption() {
  handle_with(SIG_DFL);
}

}  // namespace polyglow
