#include "app/engine/workers/placement/decomposition.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace polyglow {

Decomposition::Decomposition(std::size_t count, const Footprint& footprint, const WorkerPlan& plan,
                             std::span<const DeviceInfo> devices, Cluster& cluster)
    : count_(count), cluster_(cluster), workers_(gather_workers(plan, devices, cluster)) {
  for (const WorkerInfo& info : workers_) {
    several_devices_ = several_devices_ || info.processor != workers_.front().processor;
    if (info.share) fixed_.push_back(*info.share);
  }
  if (fixed_.empty()) balancer_ = balancer_for(count, footprint, workers_);
}

bool Decomposition::observe(const std::vector<WorkTime>& work_times, double seconds, std::size_t steps) {
  const std::vector<double> clocks = cluster_.gather(std::vector{seconds});
  return balancer_->observe(cluster_.gather(work_times), *std::max_element(clocks.begin(), clocks.end()),
                            steps);
}

std::string Decomposition::idle_reason(std::size_t worker) const {
  if (!balancer_) return {};
  if (const auto slowdown = balancer_->slowdown(worker)) {
    if (*slowdown == 1) return "trying whether the run is faster without its device";
    return fmt::format("steps took {:.0f}% longer with its device", std::ceil(100 * (*slowdown - 1)));
  }
  return balancer_->weights()[worker] == 0 ? "the devices have too little memory to share this system with it"
                                           : "";
}

}  // namespace polyglow
