#include "app/cli/output/progress.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "app/cli/output/console.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

std::string rough_duration(double seconds) {
  if (seconds < 100) return fmt::format("{:.0f} s", std::ceil(seconds));
  if (seconds < 6000) return fmt::format("{:.0f} min", seconds / 60);
  return seconds < 2e5 ? fmt::format("{:.1f} h", seconds / 3600)
                       : fmt::format("{:.1f} days", seconds / 86400);
}

}  // namespace

Progress::Progress() : terminal_(errors_go_to_terminal()) {}

Progress::~Progress() {
  if (terminal_ && shown_) static_cast<void>(std::fputs("\x1b[K", stderr));
}

void Progress::show(const std::string& place, double done, double seconds_left) {
  if (quiet_.seconds() < (terminal_ ? 0.2 : 5)) return;
  quiet_ = {};
  shown_ = true;
  constexpr std::size_t width = 20;
  done = std::clamp(done, 0.0, 1.0);
  print_status("[{:<{}}] {:3.0f}%  {}, {} left{}", std::string(static_cast<std::size_t>(done * width), '#'),
               width, std::floor(100 * done), place, rough_duration(seconds_left),
               terminal_ ? "\x1b[K\r" : "\n");
}

}  // namespace polyglow
