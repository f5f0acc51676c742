#include "compute/device/monitor/activity_log.hpp"

#include <algorithm>
#include <utility>

namespace polyglow {
namespace {

void add_interval(ByOccupation& totals, const ActivityLog::Interval& interval) {
  totals.at(static_cast<std::size_t>(interval.occupation)) +=
      std::chrono::duration<double>(interval.end - interval.start).count();
}

}  // namespace

Occupation ActivityLog::change_to(Occupation occupation) {
  const std::scoped_lock lock(mutex_);
  if (occupation == present_.occupation) return occupation;
  present_.end = Clock::now();
  add_interval(totals_, present_);
  past_[count_++ % past_.size()] = present_;
  return std::exchange(present_, {occupation, present_.end, {}}).occupation;
}

ByOccupation ActivityLog::totals() const {
  const std::scoped_lock lock(mutex_);
  ByOccupation totals = totals_;
  add_interval(totals, {present_.occupation, present_.start, Clock::now()});
  return totals;
}

std::vector<ActivityLog::Interval> ActivityLog::since(Clock::time_point time) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Interval> intervals;
  for (std::size_t number = count_ - std::min(count_, past_.size()); number < count_; ++number) {
    if (const Interval& interval = past_[number % past_.size()]; interval.end > time)
      intervals.push_back(interval);
  }
  intervals.push_back({present_.occupation, present_.start, Clock::now()});
  return intervals;
}

}  // namespace polyglow
