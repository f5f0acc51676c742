#include "compute/domain/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

namespace polyglow {
namespace {

/// Windows of measurement lengthen as shares move, so that moving stays cheap.

constexpr double longest_window_seconds = 2;
/// A device that could take this many times its share gets more, however little that gains at once. Overheads
/// make a small share look slower than a larger one would be.
constexpr double idle_growth = 1.6;
/// Moving particles costs time too, so a smaller gain is left.
constexpr double least_gain = 1.02;
/// The part of an imbalance, in logarithms, that one move removes.
constexpr double damping = 0.6;
/// While the shares stand, this part of what was measured counts in the next window too.
constexpr double remembered = 0.75;
/// Keeps a device that was slow once from vanishing beyond measurement.
constexpr double least_share = 1e-4;

/// Below these, fixed costs that no effort shows may outweigh what a device adds. The share is of an equal
/// one.
constexpr double doubtful_share = 0.1;
constexpr double doubtful_step_seconds = 0.005;
/// A trial waits for the shares to settle, but not for more moves, nor for a part of an equal share below
/// this.
constexpr std::size_t moves_before_trial = 8;
constexpr double vanishing_share = 0.01;
constexpr std::size_t observations_for_trial = 3;

}  // namespace

Balancer::Balancer(std::span<const Member> workers) {
  std::vector<std::size_t> devices;
  Shares guesses;
  for (const Member& worker : workers) {
    part_of_.push_back(
        static_cast<std::size_t>(std::find(devices.begin(), devices.end(), worker.device) - devices.begin()));
    if (part_of_.back() == devices.size()) {
      devices.push_back(worker.device);
      parts_.push_back({worker.limit, worker.fits_alone});
      guesses.push_back(worker.guessed_rate);
    }
    ++parts_[part_of_.back()].workers;
  }
  double room = 0;
  for (const Part& part : parts_) room += part.limit;
  const auto roomy = std::ranges::find_if(parts_, &Part::fits_alone);
  if (room < 1 && roomy != parts_.end()) {
    guesses.assign(parts_.size(), 0);
    guesses[static_cast<std::size_t>(roomy - parts_.begin())] = 1;
  }
  adopt(fitted(guesses));
}

bool Balancer::observe(std::span<const WorkTime> efforts, double seconds, std::size_t steps) {
  std::vector<WorkTime> longest(parts_.size());
  for (std::size_t worker = 0; worker < efforts.size(); ++worker) {
    WorkTime& effort = longest[part_of_[worker]];
    effort = {std::max(effort.preparing, efforts[worker].preparing),
              std::max(effort.solving, efforts[worker].solving)};
  }
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    parts_[part].effort.preparing += longest[part].preparing;
    // A device that seems to do nothing would seem infinitely fast.
    parts_[part].effort.solving += std::max(longest[part].solving, seconds / 100);
  }
  const double step = seconds / static_cast<double>(steps);
  shortest_step_ = observations_++ == 0 ? step : std::min(shortest_step_, step);
  since_recall_ += seconds;
  seconds_ += seconds;
  since_decision_ += seconds;
  if (since_decision_ < window_seconds_) return false;

  const bool changed = trial_ ? end_trial() : recall() || decide();
  since_decision_ = 0;
  fade(changed ? 0 : remembered);
  return changed;
}

void Balancer::fade(double kept) {
  seconds_ *= kept;
  for (Part& part : parts_) part.effort = {kept * part.effort.preparing, kept * part.effort.solving};
}

bool Balancer::decide() {
  Shares shares = best_shares();
  bool move = predicted_seconds(shares_) > least_gain * predicted_seconds(shares);
  for (std::size_t part = 0; part < shares.size(); ++part)
    move = move || shares[part] > idle_growth * shares_[part];

  const double equal = 1 / static_cast<double>(parts_.size());
  if (const auto part = suspect();
      part && (!move || moves_ >= moves_before_trial || shares[*part] < vanishing_share * equal)) {
    if (observations_ < observations_for_trial) {
      // One freak measurement must not condemn a device.
      if (move) fade(0);
      return false;
    }
    trial_ = {*part, shortest_step_};
    parts_[*part].slowdown = 1;
    parts_[*part].former_share = shares_[*part];
    moves_ = 0;
    adopt(with_share(shares_, *part, 0));
    return true;
  }
  if (!move) return false;
  ++moves_;
  window_seconds_ = std::min(1.3 * window_seconds_, longest_window_seconds);
  for (std::size_t part = 0; part < shares.size(); ++part) {
    if (shares_[part] > 0)
      shares[part] = std::max(shares_[part] * std::pow(shares[part] / shares_[part], damping), least_share);
  }
  adopt(fitted(shares));
  return true;
}

/// The device with the smallest share, if the run could do without it and might be faster so.
std::optional<std::size_t> Balancer::suspect() const {
  std::vector<std::size_t> others;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    if (shares_[part] > 0) others.push_back(part);
  }
  const std::size_t least = std::ranges::min(others, {}, [&](std::size_t part) { return shares_[part]; });
  std::erase(others, least);
  double room = 0;
  for (const std::size_t part : others)
    room += others.size() == 1 && parts_[part].fits_alone ? 1 : parts_[part].limit;
  if (parts_[least].proven || room < 1) return std::nullopt;
  // Only a device that is left alone is spared the exchange.
  const double now = others.size() == 1 ? seconds_ : predicted_seconds(shares_);
  const bool doubtful = shares_[least] * static_cast<double>(parts_.size()) < doubtful_share ||
                        shortest_step_ < doubtful_step_seconds ||
                        least_gain * predicted_seconds(with_share(shares_, least, 0)) < now;
  return doubtful ? std::optional(least) : std::nullopt;
}

bool Balancer::end_trial() {
  if (observations_ < observations_for_trial) return false;
  const auto [number, step_before] = *trial_;
  trial_.reset();
  Part& part = parts_[number];
  if (least_gain * shortest_step_ < step_before) {
    part.slowdown = step_before / shortest_step_;
    return false;
  }
  part.slowdown.reset();
  part.proven = true;
  adopt(with_share(shares_, number, part.former_share));
  return true;
}

bool Balancer::recall() {
  if (since_recall_ < recall_seconds_) return false;
  since_recall_ = 0;
  recall_seconds_ *= 2;
  observations_ = 0;
  Shares shares = shares_;
  for (std::size_t part = 0; part < parts_.size(); ++part) {
    parts_[part].proven = false;
    if (std::exchange(parts_[part].slowdown, std::nullopt))
      shares = with_share(shares, part, parts_[part].former_share);
  }
  if (shares == shares_) return false;
  adopt(shares);
  return true;
}

Balancer::Shares Balancer::best_shares() const {
  Shares best(parts_.size());
  for (std::size_t part = 0; part < best.size(); ++part)
    best[part] = shares_[part] / (parts_[part].effort.preparing + parts_[part].effort.solving);
  best = fitted(best);
  // Those finish together. But a device that is slower in one stage than in the other holds the rest up
  // there.
  for (std::size_t part = 0; part < best.size(); ++part) {
    const double even = best[part];
    for (int twentieths = 19; twentieths > 4 && even > 0 && even < 1; --twentieths) {
      const Shares less = with_share(best, part, even * twentieths / 20);
      if (1.002 * predicted_seconds(less) < predicted_seconds(best)) best = less;
    }
  }
  return best;
}

/// For the steps that were measured.
double Balancer::predicted_seconds(const Shares& shares) const {
  WorkTime longest;
  for (std::size_t part = 0; part < shares.size(); ++part) {
    if (shares_[part] == 0) continue;
    const double growth = shares[part] / shares_[part];
    longest = {std::max(longest.preparing, growth * parts_[part].effort.preparing),
               std::max(longest.solving, growth * parts_[part].effort.solving)};
  }
  return longest.preparing + longest.solving;
}

/// Scaled to sum to 1, with none above its limit unless it is the only one.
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
    for (std::size_t part = 0; part < shares.size(); ++part) {
      if (shares[part] == 0) continue;
      shares[part] = shares[part] / free * left;
      if (shares[part] <= parts_[part].limit) continue;
      shares[part] = 0;
      full[part] = parts_[part].limit;
      filling = true;
    }
  }
  std::transform(shares.begin(), shares.end(), full.begin(), shares.begin(), std::plus<>());
  return shares;
}

/// The others divide the rest as they do now.
Balancer::Shares Balancer::with_share(Shares shares, std::size_t part, double share) const {
  shares[part] = share * (1 - shares[part]) / (1 - share);
  return fitted(std::move(shares));
}

void Balancer::adopt(const Shares& shares) {
  shares_ = shares;
  observations_ = 0;
  weights_.resize(part_of_.size());
  for (std::size_t worker = 0; worker < weights_.size(); ++worker)
    weights_[worker] = shares_[part_of_[worker]] / parts_[part_of_[worker]].workers;
}

}  // namespace polyglow
