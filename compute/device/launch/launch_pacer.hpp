#pragma once

#include "compute/device/launch/launch_scheduler.hpp"

namespace polyglow {

/// Cuts one kind of work into launches of the length that the interlude asks for, by learning its rate.
class LaunchPacer {
 public:
  struct Work {
    std::size_t items = 0;
    double cost = 1;  ///< Of an item, in the units of the rate.
    std::size_t granule = 1;
    std::size_t most = SIZE_MAX;  ///< In one launch.
  };
  using Enqueue = std::function<void(std::size_t first, std::size_t count)>;

  LaunchPacer(std::string_view phase, double guessed_rate) : phase_(phase), rate_(guessed_rate) {}

  /// The most items for one launch.
  [[nodiscard]] std::size_t affordable(const LaunchScheduler& scheduler, const Work& work) const;
  /// Returns false if abandoned.
  bool run(LaunchScheduler& scheduler, const Work& work, const Enqueue& enqueue);

 private:
  std::string_view phase_;
  double rate_;
  bool measured_ = false;
};

/// Waiting for a briefer launch would leave the device idle for a noticeable part of the step.
inline constexpr double brief_launch_seconds = 0.004;

/// One launch that cannot be cut, and costs about as much as `interactions`. Returns false if abandoned.
bool launch_whole(LaunchScheduler& scheduler, const Device& device, std::string_view phase,
                  double interactions, const std::function<void()>& enqueue);

}  // namespace polyglow
