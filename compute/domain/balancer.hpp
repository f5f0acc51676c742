#pragma once

#include "compute/domain/partition.hpp"

namespace polyglow {

/// Moves shares towards equal compute times, part of the way each time so that noise does not swing them.
///
/// Workers on one device slow each other by an amount that depends on its scheduler, so they are measured
/// together and get equal parts of their device's share.
class Balancer {
 public:
  /// For each worker, its device's index and a guess at that device's speed.
  Balancer(std::vector<std::size_t> devices, std::span<const double> guessed_rates);

  /// One a worker; they sum to 1.
  [[nodiscard]] const std::vector<double>& weights() const { return weights_; }

  /// Takes each worker's compute time for the same work under weights(). Returns whether they changed.
  bool observe(std::span<const double> seconds);

 private:
  void normalise();

  std::vector<std::size_t> devices_;
  std::vector<double> weights_;
  std::vector<double> seconds_;  ///< Since the last decision.
  double window_seconds_;
};

}  // namespace polyglow
