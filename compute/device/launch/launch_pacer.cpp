#include "compute/device/launch/launch_pacer.hpp"

#include <algorithm>

namespace polyglow {

std::size_t LaunchPacer::affordable(const LaunchScheduler& scheduler, const Work& work) const {
  const auto items = static_cast<std::size_t>(std::min(rate_ * scheduler.launch_seconds() / work.cost, 4e9));
  return std::clamp(items, work.granule, work.most);
}

bool LaunchPacer::run(LaunchScheduler& scheduler, const Work& work, const Enqueue& enqueue) {
  for (std::size_t first = 0; first < work.items;) {
    const std::size_t left = work.items - first;
    const std::size_t launches = divide_up(left, affordable(scheduler, work));
    const std::size_t count = std::min(round_up(divide_up(left, launches), work.granule), left);
    const double cost = static_cast<double>(count) * work.cost;

    const bool brief = measured_ && launches == 1 && cost < rate_ * brief_launch_seconds;
    const auto [outcome, seconds] = scheduler.launch(
        phase_, [&] { enqueue(first, count); }, brief);
    if (outcome == LaunchScheduler::Outcome::abandoned) return false;
    if (!brief) {
      // A first launch may include compilation, and a disturbed one seems slower than it was.
      const double rate = std::clamp(cost / seconds, rate_ / 4, rate_ * 4);
      rate_ = outcome == LaunchScheduler::Outcome::disturbed ? std::max(rate, rate_) : (rate + rate_) / 2;
      measured_ = true;
    }
    first += count;
  }
  return true;
}

bool launch_whole(LaunchScheduler& scheduler, const Device& device, std::string_view phase,
                  double interactions, const std::function<void()>& enqueue) {
  const bool brief = interactions < device.info().nominal_rate * brief_launch_seconds;
  return scheduler.launch(phase, enqueue, brief).outcome != LaunchScheduler::Outcome::abandoned;
}

}  // namespace polyglow
