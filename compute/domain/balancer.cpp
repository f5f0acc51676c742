#include "compute/domain/balancer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace polyglow {
namespace {

/// Shorter measurements are mostly noise. They lengthen as shares move, so that moving stays cheap.
constexpr double first_window_seconds = 0.1;
constexpr double longest_window_seconds = 2;
/// A device that is busy for less of the step gets more, however little that gains at once. Overheads make
/// a small share look slower than a larger one would be.
constexpr double least_busy = 0.6;
/// Moving particles costs time too, so a smaller gain is left.
constexpr double least_gain = 1.02;
/// The part of an imbalance, in logarithms, that one move removes.
constexpr double damping = 0.6;
/// Keeps a device that was slow once from vanishing beyond measurement.
constexpr double least_weight = 1e-4;

}  // namespace

Balancer::Balancer(std::vector<std::size_t> devices, std::span<const double> guessed_rates)
    : devices_(std::move(devices)), seconds_(devices_.size()), window_seconds_(first_window_seconds) {
  for (std::size_t worker = 0; worker < devices_.size(); ++worker) {
    const auto sharing = std::count(devices_.begin(), devices_.end(), devices_[worker]);
    weights_.push_back(guessed_rates[worker] / static_cast<double>(sharing));
  }
  normalise();
}

bool Balancer::observe(std::span<const double> seconds) {
  std::transform(seconds_.begin(), seconds_.end(), seconds.begin(), seconds_.begin(), std::plus<>());
  const double slowest = *std::max_element(seconds_.begin(), seconds_.end());
  if (slowest < window_seconds_) return false;

  std::vector<double> busy(devices_.size(), slowest / 100);
  double rate = 0;
  for (std::size_t worker = 0; worker < devices_.size(); ++worker) {
    for (std::size_t other = 0; other < devices_.size(); ++other) {
      if (devices_[other] == devices_[worker]) busy[worker] = std::max(busy[worker], seconds_[other]);
    }
    rate += weights_[worker] / busy[worker];
  }
  std::fill(seconds_.begin(), seconds_.end(), 0.0);
  const bool idle = *std::min_element(busy.begin(), busy.end()) < least_busy * slowest;
  if (slowest * rate < least_gain && !idle) return false;
  window_seconds_ = std::min(1.3 * window_seconds_, longest_window_seconds);

  for (std::size_t worker = 0; worker < devices_.size(); ++worker) {
    weights_[worker] = std::max(weights_[worker] * std::pow(busy[worker] * rate, -damping), least_weight);
  }
  normalise();
  return true;
}

void Balancer::normalise() {
  const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
  for (double& weight : weights_) weight /= total;
}

}  // namespace polyglow
