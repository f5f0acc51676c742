#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <mutex>
#include <vector>

namespace polyglow {

/// What a worker is doing. It waits whenever it does none of the others.
enum class Occupation : std::uint8_t { compute, exchange, draw, wait };
/// A number for each Occupation.
using ByOccupation = std::array<double, 4>;

/// Records what a worker's thread does, by the host's clock, for the window's monitor. Unlike a trace, it
/// asks nothing of the driver, so it is always on. The worker's thread writes it, and any thread may read it.
class ActivityLog {
 public:
  using Clock = std::chrono::steady_clock;

  /// The worker has this occupation from its construction to its destruction, except within inner scopes.
  class Scope {
   public:
    Scope(ActivityLog& log, Occupation occupation) : log_(log), outer_(log.change_to(occupation)) {}
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope() { log_.change_to(outer_); }

   private:
    ActivityLog& log_;
    Occupation outer_;
  };

  struct Interval {
    Occupation occupation;
    Clock::time_point start;
    Clock::time_point end;
  };

  /// Returns the seconds spent in each occupation, up to now.
  [[nodiscard]] ByOccupation totals() const;
  /// Returns the intervals that ended after that time, and the present one. Only the last two thousand are
  /// kept.
  [[nodiscard]] std::vector<Interval> since(Clock::time_point time) const;

 private:
  /// Returns the occupation that it replaces.
  Occupation change_to(Occupation occupation);

  mutable std::mutex mutex_;
  Interval present_{Occupation::wait, Clock::now(), {}};
  std::vector<Interval> past_ = std::vector<Interval>(2048);  ///< It is a ring, so a run allocates nothing.
  std::size_t count_ = 0;                                     ///< The number of intervals that have ended.
  ByOccupation totals_{};
};

}  // namespace polyglow
