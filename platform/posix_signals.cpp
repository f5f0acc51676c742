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
