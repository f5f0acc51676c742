#include "compute/domain/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace polyglow {
namespace {

/// The window of measurement lengthens with each move, up to this, so that moving stays cheap.
constexpr double longest_window_seconds = 2;
/// A device that could take this many times its share gets more, however little that gains at once. Overheads
/// make a small share look slower than a larger one would be.
constexpr double idle_growth = 1.6;
/// Moving particles costs time too, so shares stay put for a smaller gain than this.
constexpr double least_gain = 1.02;
/// After the first few, a move waits until the imbalance has cost about as much as the move may. Otherwise
/// the noise in one long step of many devices would cause a move after each.
constexpr std::size_t prompt_moves = 5;
constexpr double steps_lost_in_a_move = 0.3;
/// The part of an imbalance, in logarithms, that one move removes.
constexpr double damping = 0.6;
/// While a device makes the run slower than the others would be alone, moves are larger, and its trial comes
/// after fewer of them.
constexpr double hasty_damping = 0.9;
constexpr std::size_t hasty_moves_before_trial = 2;
/// A dropped device is not tried again until the time that it cost is this small a part of the run since.
constexpr double part_lost_in_trials = 0.01;
/// While the shares stand, this part of what was measured counts in the next window too.
constexpr double kept_fraction = 0.75;
/// This keeps the share of a device that was slow once large enough to measure.
constexpr double least_share = 1e-4;
/// However long a device's repeated work takes, its share is one that would fill this part of a step. So one
/// outlying measurement cannot take all of it.
constexpr double least_own_work = 0.2;

/// With a smaller share or a shorter step than these, fixed costs that no work time shows may outweigh what a
/// device adds. The share is a fraction of an equal one.
constexpr double small_share = 0.1;
constexpr double short_step_seconds = 0.005;
/// A device's work time includes its part of the exchange, so a step on it alone may be this much shorter
/// than predicted.
constexpr double exchange_margin = 1.07;
/// A trial waits for the shares to settle, but not beyond this many moves, nor once the device's share falls
/// below this fraction of an equal one.
constexpr std::size_t moves_before_trial = 8;
constexpr double vanishing_share = 0.01;
constexpr std::size_t observations_for_trial = 3;

}  // namespace

Balancer::Balancer(std::span<const Member> workers) {
  std::vector<std::size_t> ids;
  Shares guesses;
  for (const Member& worker : workers) {
    device_of_.push_back(
        static_cast<std::size_t>(std::find(ids.begin(), ids.end(), worker.device) - ids.begin()));
    if (device_of_.back() == ids.size()) {
      ids.push_back(worker.device);
      devices_.push_back({worker.limit, worker.fits_alone});
      guesses.push_back(worker.guessed_rate);
    }
    ++devices_[device_of_.back()].workers;
  }
  double room = 0;
  for (const DeviceState& device : devices_) room += device.limit;
  const auto fits_all = std::ranges::find_if(devices_, &DeviceState::fits_alone);
  if (room < 1 && fits_all != devices_.end()) {
    guesses.assign(devices_.size(), 0);
    guesses[static_cast<std::size_t>(fits_all - devices_.begin())] = 1;
  }
  adopt(fitted(guesses));
}

bool Balancer::observe(std::span<const WorkTime> work_times, double seconds, std::size_t steps) {
  std::vector<WorkTime> longest(devices_.size());
  for (std::size_t worker = 0; worker < work_times.size(); ++worker) {
    WorkTime& work = longest[device_of_[worker]];
    work = {std::max(work.preparing, work_times[worker].preparing),
            std::max(work.solving, work_times[worker].solving),
            std::max(work.repeated, work_times[worker].repeated)};
  }
  for (std::size_t device = 0; device < devices_.size(); ++device) {
    devices_[device].work.preparing += longest[device].preparing;
    devices_[device].work.repeated += longest[device].repeated;
    // A device that seems to do nothing would seem infinitely fast.
    devices_[device].work.solving += std::max(longest[device].solving, seconds / 100);
  }
  const double step = seconds / static_cast<double>(steps);
  shortest_step_ = observations_++ == 0 ? step : std::min(shortest_step_, step);
  since_retry_ += seconds;
  steps_since_retry_ += static_cast<double>(steps);
  seconds_ += seconds;
  since_decision_ += seconds;
  if (since_decision_ < window_seconds_) return false;

  const bool changed = trial_ ? end_trial() : retry_dropped() || decide();
  since_decision_ = 0;
  fade(changed ? 0 : kept_fraction);
  return changed;
}

void Balancer::fade(double kept) {
  seconds_ *= kept;
  for (DeviceState& device : devices_)
    device.work = {kept * device.work.preparing, kept * device.work.solving, kept * device.work.repeated};
}

bool Balancer::decide() {
  Shares shares = best_shares();
  const double gain = predicted_seconds(shares_) / predicted_seconds(shares);
  bool idle = false;
  for (std::size_t device = 0; device < shares.size(); ++device)
    idle = idle || shares[device] > idle_growth * shares_[device];
  const bool move = idle || gain > least_gain;

  const double equal = 1 / static_cast<double>(devices_.size());
  const std::optional<std::size_t> weakest = device_to_drop();
  const bool hasty = weakest && slows_the_others(*weakest);
  if (weakest && (!move || moves_ >= (hasty ? hasty_moves_before_trial : moves_before_trial) ||
                  shares[*weakest] < vanishing_share * equal)) {
    if (observations_ < observations_for_trial) {
      // A device must not be dropped because of one outlying measurement.
      if (move) fade(0);
      return false;
    }
    trial_ = {*weakest, shortest_step_};
    devices_[*weakest].slowdown = 1;
    devices_[*weakest].former_share = shares_[*weakest];
    moves_ = 0;
    adopt(with_share(shares_, *weakest, 0));
    return true;
  }
  const bool pays = (gain - 1) * static_cast<double>(observations_) > steps_lost_in_a_move;
  const bool due = pays || idle || hasty || moves_ < prompt_moves;
  if (!move || !due) return false;
  ++moves_;
  window_seconds_ = std::min(1.3 * window_seconds_, longest_window_seconds);
  for (std::size_t device = 0; device < shares.size(); ++device) {
    if (shares_[device] > 0)
      shares[device] = std::max(
          shares_[device] * std::pow(shares[device] / shares_[device], hasty ? hasty_damping : damping),
          least_share);
  }
  adopt(fitted(shares));
  return true;
}

/// The device with the smallest share, if the system fits on the others and the run might be faster without
/// it.
std::optional<std::size_t> Balancer::device_to_drop() const {
  std::vector<std::size_t> others;
  for (std::size_t device = 0; device < devices_.size(); ++device) {
    if (shares_[device] > 0) others.push_back(device);
  }
  const std::size_t least = std::ranges::min(others, {}, [&](std::size_t device) { return shares_[device]; });
  std::erase(others, least);
  double room = 0;
  for (const std::size_t device : others)
    room += others.size() == 1 && devices_[device].fits_alone ? 1 : devices_[device].limit;
  if (devices_[least].proven || room < 1) return std::nullopt;
  const bool worth_a_trial =
      shares_[least] * static_cast<double>(devices_.size()) < small_share ||
      shortest_step_ < short_step_seconds || slows_the_others(least) ||
      (others.size() == 1 && predicted_seconds(with_share(shares_, least, 0)) < exchange_margin * seconds_);
  return worth_a_trial ? std::optional(least) : std::nullopt;
}

/// Whether the measured steps should have been shorter without this device.
bool Balancer::slows_the_others(std::size_t device) const {
  // Only a device that is left alone is spared the exchange.
  const bool pair = std::ssize(shares_) - std::ranges::count(shares_, 0.0) == 2;
  return least_gain * predicted_seconds(with_share(shares_, device, 0)) <
         (pair ? seconds_ : predicted_seconds(shares_));
}

bool Balancer::end_trial() {
  if (observations_ < observations_for_trial) return false;
  const auto [number, step_before] = *trial_;
  trial_.reset();
  DeviceState& device = devices_[number];
  if (least_gain * shortest_step_ < step_before) {
    device.slowdown = step_before / shortest_step_;
    const double lost = since_retry_ - steps_since_retry_ * shortest_step_;
    retry_seconds_ = std::max(retry_seconds_, lost / part_lost_in_trials);
    return false;
  }
  device.slowdown.reset();
  device.proven = true;
  adopt(with_share(shares_, number, device.former_share));
  return true;
}

/// From time to time, forgets the outcomes of all trials and gives the dropped devices their shares back.
bool Balancer::retry_dropped() {
  if (since_retry_ < retry_seconds_) return false;
  since_retry_ = steps_since_retry_ = 0;
  retry_seconds_ *= 2;
  observations_ = 0;
  Shares shares = shares_;
  for (std::size_t device = 0; device < devices_.size(); ++device) {
    devices_[device].proven = false;
    if (std::exchange(devices_[device].slowdown, std::nullopt))
      shares = with_share(shares, device, devices_[device].former_share);
  }
  if (shares == shares_) return false;
  adopt(shares);
  return true;
}

/// The shares with which all devices would have the same total of work.
Balancer::Shares Balancer::even_shares() const {
  Shares rates(devices_.size());
  // Repeated work costs a device as much as some more share would. `load` is the sum of all shares and those.
  double load = 1;
  for (std::size_t device = 0; device < rates.size(); ++device) {
    const WorkTime& work = devices_[device].work;
    rates[device] = shares_[device] / (work.preparing + work.solving);
    load += rates[device] * work.repeated;
  }
  const double total = load / std::accumulate(rates.begin(), rates.end(), 0.0);
  Shares shares(rates.size());
  for (std::size_t device = 0; device < shares.size(); ++device)
    shares[device] = rates[device] * std::max(total - devices_[device].work.repeated, least_own_work * total);
  return fitted(shares);
}

Balancer::Shares Balancer::best_shares() const {
  Shares best = even_shares();
  // A device that is slower in one stage than in the other holds up the rest in that stage, so smaller shares
  // are tried for each.
  for (std::size_t device = 0; device < best.size(); ++device) {
    const double even = best[device];
    for (int twentieths = 19; twentieths > 4 && even > 0 && even < 1; --twentieths) {
      const Shares less = with_share(best, device, even * twentieths / 20);
      if (1.002 * predicted_seconds(less) < predicted_seconds(best)) best = less;
    }
  }
  return best;
}

/// How long the measured steps would have taken with these shares.
double Balancer::predicted_seconds(const Shares& shares) const {
  WorkTime longest;
  for (std::size_t device = 0; device < shares.size(); ++device) {
    if (shares_[device] == 0) continue;
    const double growth = shares[device] / shares_[device];
    const WorkTime& work = devices_[device].work;
    longest = {std::max(longest.preparing, growth * work.preparing),
               std::max(longest.solving, growth * work.solving + work.repeated)};
  }
  return longest.preparing + longest.solving;
}

/// Scales the shares to sum to 1, with none above its device's limit unless it is the only one.
Balancer::Shares Balancer::fitted(Shares shares) const {
  if (std::ranges::count(shares, 0.0) + 1 == std::ssize(shares)) {
    *std::ranges::max_element(shares) = 1;
    return shares;
  }
  Shares full(shares.size());
  for (bool filling = true; filling;) {
    filling = false;
    const double free = std::accumulate(shares.begin(), shares.end(), 0.0);
    const double left = 1 - std::accumulate(full.begin(), full.end(), 0.0);
    for (std::size_t device = 0; device < shares.size(); ++device) {
      if (shares[device] == 0) continue;
      shares[device] = shares[device] / free * left;
      if (shares[device] <= devices_[device].limit) continue;
      shares[device] = 0;
      full[device] = devices_[device].limit;
      filling = true;
    }
  }
  std::transform(shares.begin(), shares.end(), full.begin(), shares.begin(), std::plus<>());
  return shares;
}

/// Sets one device's share. The others divide the rest in their present proportions.
Balancer::Shares Balancer::with_share(Shares shares, std::size_t device, double share) const {
  shares[device] = share * (1 - shares[device]) / (1 - share);
  return fitted(std::move(shares));
}

void Balancer::adopt(const Shares& shares) {
  shares_ = shares;
  observations_ = 0;
  weights_.resize(device_of_.size());
  for (std::size_t worker = 0; worker < weights_.size(); ++worker)
    weights_[worker] = shares_[device_of_[worker]] / devices_[device_of_[worker]].workers;
}

}  // namespace polyglow
