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
  constexpr std::size_t most_intervals = 4096;
  const std::scoped_lock lock(mutex_);
  if (occupation == present_.occupation) return occupation;
  present_.end = Clock::now();
  add_interval(totals_, present_);
  if (past_.size() == most_intervals) past_.pop_front();
  past_.push_back(present_);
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
  std::vector<Interval> intervals(std::ranges::upper_bound(past_, time, {}, &Interval::end), past_.end());
  intervals.push_back({present_.occupation, present_.start, Clock::now()});
  return intervals;
}

}  // namespace polyglow
