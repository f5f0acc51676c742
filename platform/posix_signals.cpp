#include <algorithm>
#include <array>
#include <csignal>

#include "platform/signals.hpp"

namespace polyglow {

std::span<const int> stop_signals() {
  static constexpr std::array numbers{SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGXCPU, SIGPIPE};
  return numbers;
}

std::optional<int> closed_pipe_signal() {
  return SIGPIPE;
}

void without_pipe_signal(const std::function<void()>& action) {
  sigset_t pipe_signal{};
  sigemptyset(&pipe_signal);
  sigaddset(&pipe_signal, SIGPIPE);
  sigset_t before{};
  pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
  action();
  // A blocked signal stays pending, so it must be taken before it is unblocked.
  const timespec no_wait{};
  sigtimedwait(&pipe_signal, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

bool ignored_at_start(int number) {
  static const bool no_hangup = [] {
    struct sigaction action {};
    return sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
  }();
  return number == SIGHUP && no_hangup;
}

bool comes_from_outside(int number) {
  return number == SIGKILL || std::ranges::count(stop_signals(), number) > 0;
}

}  // namespace polyglow
