#include "app/engine/live/history.hpp"

#include <cmath>
#include <glm/geometric.hpp>

namespace polyglow {

void History::add(double time, const Totals& first, const Totals& now, double mass, double step_seconds,
                  std::optional<double> box_error) {
  constexpr std::size_t most_points = 512;
  const auto part = [](double value, double whole) { return whole != 0 ? value / std::abs(whole) : 0; };
  // The newest point is always there, until the next replaces it.
  if (offered_++ % stride_ != 1 % stride_ && !points_.empty()) points_.pop_back();
  std::erase_if(points_, [&](const HistoryPoint& point) { return point.time >= time; });
  // No step has been timed at the start.
  if (points_.size() == 1) points_.front().step_seconds = step_seconds;
  points_.push_back({time, box_error.value_or(part(now.energy() - first.energy(), first.energy())),
                     part(glm::distance(now.momentum, first.momentum),
                          std::sqrt(mass * (first.kinetic + std::abs(first.potential)))),
                     part(2 * now.kinetic, now.potential), step_seconds});
  if (points_.size() <= most_points) return;
  std::erase_if(points_, [place = 0](const HistoryPoint&) mutable { return place++ % 2 == 1; });
  stride_ *= 2;
}

}  // namespace polyglow
