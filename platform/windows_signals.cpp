#include <array>
#include <csignal>

#include "platform/signals.hpp"

namespace polyglow {

std::span<const int> stop_signals() {
  static constexpr std::array numbers{SIGINT, SIGTERM};
  return numbers;
}

std::optional<int> closed_pipe_signal() {
  return std::nullopt;
}

void without_pipe_signal(const std::function<void()>& action) {
  action();
}

bool ignored_at_start(int /*number*/) {
  return false;
}

bool comes_from_outside(int number) {
  constexpr auto control_c_exit = static_cast<int>(0xC000013A);
  return number == control_c_exit;
}

}  // namespace polyglow
