#include "compute/model/run/series_times.hpp"

#include <algorithm>
#include <cmath>

namespace polyglow {
namespace {

/// Three times 0.1 is not quite 0.3, and yet a run must not take a step between them.
bool is_same_time(double a, double b) {
  return std::abs(a - b) <= 1e-14 * std::abs(a);
}

}  // namespace

bool SeriesTimes::includes(double time) const {
  return (every > 0 && is_same_time(time, std::round(time / every) * every)) ||
         std::ranges::any_of(at, [&](double listed) { return is_same_time(time, listed); });
}

std::optional<double> SeriesTimes::next_stop(const Clock& clock, std::optional<double> end) const {
  std::optional<double> next = end;
  const auto consider = [&](double time) {
    if (clock.until(time) <= 0 || is_same_time(time, clock.time)) return;
    if (!next || (clock.until(time) < clock.until(*next) && !is_same_time(time, *next))) next = time;
  };
  for (const double time : at) consider(time);
  if (every == 0) return next;
  const double nearest = std::round(clock.time / every);
  // Adding 0 turns -0 into 0.
  for (const double multiple : {nearest, nearest + clock.directed(1)}) consider(multiple * every + 0.0);
  return next;
}

}  // namespace polyglow
