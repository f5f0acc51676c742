#pragma once

#include "app/engine/workers/placement/memory_budget.hpp"
#include "compute/domain/balancer.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// How many particles each worker of all processes gets: by fixed shares, or by measured cost. Every process
/// reaches the same answer. The cluster must outlive it.
class Decomposition {
 public:
  /// Collective.
  Decomposition(std::size_t count, const Footprint& footprint, const WorkerPlan& plan,
                std::span<const DeviceInfo> devices, Cluster& cluster);

  [[nodiscard]] const WorkerList& workers() const { return workers_; }
  [[nodiscard]] Partition partition() const {
    return split(count_, balancer_ ? balancer_->weights() : fixed_);
  }
  /// Whether measurements could change it.
  [[nodiscard]] bool balances() const { return balancer_ && several_devices_; }
  /// Collective. Takes the work of this process's workers in some steps, and how long those took. Returns
  /// whether the partition changed.
  bool observe(const std::vector<WorkTime>& work_times, double seconds, std::size_t steps);
  /// Why balancing gives a worker no particles, or empty.
  [[nodiscard]] std::string idle_reason(std::size_t worker) const;

 private:
  std::size_t count_;
  Cluster& cluster_;
  WorkerList workers_;
  std::vector<double> fixed_;
  std::optional<Balancer> balancer_;
  bool several_devices_ = false;
};

}  // namespace polyglow
