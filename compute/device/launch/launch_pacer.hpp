#pragma once

#include "compute/device/device.hpp"
#include "compute/device/launch/launch_scheduler.hpp"

namespace polyglow {

/// Divides one kind of work into launches of the duration that the scheduler asks for, by measuring its rate.
class LaunchPacer {
 public:
  struct Work {
    std::size_t items = 0;
    double cost = 1;              ///< The cost of one item, in the units of the rate.
    std::size_t granule = 1;      ///< Every launch but the last takes a multiple of this many items.
    std::size_t most = SIZE_MAX;  ///< The most items that one launch may take.
  };
  using Enqueue = std::function<void(std::size_t first, std::size_t count)>;

  LaunchPacer(std::string_view phase, double guessed_rate) : phase_(phase), rate_(guessed_rate) {}

  /// How many items one launch can do in the time that the scheduler allows.
  [[nodiscard]] std::size_t affordable(const LaunchScheduler& scheduler, const Work& work) const;
  /// Calls `enqueue` for consecutive runs of the items. Returns false if the scheduler abandons the step.
  bool run(LaunchScheduler& scheduler, const Work& work, const Enqueue& enqueue);

 private:
  std::string_view phase_;
  double rate_;
  bool measured_ = false;
};

/// A launch that is shorter than this is brief. Waiting for it would leave the device idle for a noticeable
/// part of the step.
inline constexpr double brief_launch_seconds = 0.004;

/// Schedules work that cannot be divided, and that costs about as much as this many pair `interactions`.
/// Returns false if the scheduler abandons the step.
bool launch_whole(LaunchScheduler& scheduler, const Device& device, std::string_view phase,
                  double interactions, const std::function<void()>& enqueue);

}  // namespace polyglow
