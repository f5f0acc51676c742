#include <array>
#include <csignal>

#include "platform/signals.hpp"

namespace polyglow {

std::span<const int> stop_signals() {
  static constexpr std::array numbers{SIGINT, SIGTERM};
  return numbers;
}

bool ignored_at_start(int /*number*/) {
  return false;
}

bool comes_from_outside(int number) {
  constexpr unsigned control_c_exit = 0xC000013A;
  return static_cast<unsigned>(number) == control_c_exit;
}

}  // namespace polyglow
