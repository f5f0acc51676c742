#include "app/engine/workers/placement/worker_plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {

void check_plan(const WorkerPlan& plan, std::size_t device_count) {
  if (plan.devices.empty() || plan.devices.size() > max_workers) {
    throw InputError(fmt::format("choose from 1 to {} workers, not {}", max_workers, plan.devices.size()));
  }
  for (const std::size_t index : plan.devices) {
    if (index >= device_count) {
      throw InputError(fmt::format("there is no device {}: the last is {}. {} lists them", index,
                                   device_count - 1, command_name("devices")));
    }
  }
  if (plan.shares.empty()) return;
  if (plan.shares.size() != plan.devices.size()) {
    throw InputError(fmt::format("{} needs one number for each worker of {}: {}, not {}",
                                 option_name("shares"), option_name("devices"), plan.devices.size(),
                                 plan.shares.size()));
  }
  const double total = std::accumulate(plan.shares.begin(), plan.shares.end(), 0.0);
  if (!std::isfinite(total) || *std::min_element(plan.shares.begin(), plan.shares.end()) < 0) {
    throw InputError(option_name("shares") +
                     " must be finite and not negative, and at least one must be above 0");
  }
}

}  // namespace polyglow
