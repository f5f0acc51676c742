#include "app/cli/startup/interruption.hpp"

#include <atomic>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "platform/signals.hpp"

namespace polyglow {
namespace {

/// A signal handler can reach nothing but static flags.
struct Signalled {
  std::atomic<bool> by_any = false;
  std::atomic<bool> to_end = false;  ///< By SIGINT or SIGTERM.
};

Signalled& signalled() {
  static constinit Signalled flags;
  return flags;
}

void note_signal(int number) {
  if (number == SIGINT || number == SIGTERM) signalled().to_end = true;
  signalled().by_any = true;
}

void handle_with(void (*handler)(int)) {
  for (const int number : stop_signals())
    static_cast<void>(std::signal(number, ignored_at_start(number) ? SIG_IGN : handler));
}

}  // namespace

Interruption::Interruption(std::function<void()> on_signal)
    : watcher_([on_signal = std::move(on_signal)](const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex);
        const auto await = [&](const std::atomic<bool>& flag) {
          while (!stopped.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return flag.load(); })) {
            if (stop.stop_requested()) return false;
          }
          return true;
        };
        if (!await(signalled().by_any)) return;
        on_signal();
        if (!await(signalled().to_end)) return;
        for (const int number : {SIGINT, SIGTERM}) static_cast<void>(std::signal(number, SIG_DFL));
      }) {
  handle_with(note_signal);
}

Interruption::~Interruption() {
  // After a signal the process is about to end, and the same signal may come again before its last message.
  if (!signalled().by_any) handle_with(SIG_DFL);
}

void defer_closed_pipe() {
  if (const auto number = closed_pipe_signal()) static_cast<void>(std::signal(*number, note_signal));
}

}  // namespace polyglow
