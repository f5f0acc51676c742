#include "app/engine/division.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/engine/memory_budget.hpp"

namespace polyglow {

Division::Division(std::size_t count, const Parameters& parameters, const WorkerPlan& plan,
                   std::span<const DeviceInfo> devices, Cluster& cluster)
    : count_(count), cluster_(cluster), roster_(call_roll(plan, devices, cluster)) {
  const std::vector<double> limits = fitting_parts(count, parameters, roster_);
  std::vector<Balancer::Member> members;
  for (std::size_t worker = 0; worker < roster_.size(); ++worker) {
    const Seat& seat = roster_[worker];
    members.push_back({seat.hardware, seat.nominal_rate, limits[worker]});
    several_devices_ = several_devices_ || seat.hardware != roster_.front().hardware;
    if (seat.share) fixed_.push_back(*seat.share);
  }
  if (fixed_.empty()) balancer_.emplace(members);
}

bool Division::observe(const std::vector<Effort>& efforts, double seconds, std::size_t steps) {
  const std::vector<double> clocks = cluster_.gather(std::vector{seconds});
  return balancer_->observe(cluster_.gather(efforts), *std::max_element(clocks.begin(), clocks.end()), steps);
}

std::string Division::reason_for_rest(std::size_t worker) const {
  if (!balancer_) return {};
  if (const auto slowdown = balancer_->slowdown(worker)) {
    if (*slowdown == 1) return "trying whether the run is faster without its device";
    return fmt::format("steps took {:.0f}% longer with its device", std::ceil(100 * (*slowdown - 1)));
  }
  return balancer_->weights()[worker] == 0 ? "its device has too little memory for this system" : "";
}

}  // namespace polyglow
