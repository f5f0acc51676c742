#pragma once

#include <span>

#include "app/engine/worker_plan.hpp"
#include "compute/device/device_list.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// About how much memory a worker takes on its device, without pictures.
std::size_t worker_bytes(std::size_t count, std::size_t own_count, const Parameters& parameters);

/// Throws InputError, with the memory needed and at hand, unless `count` particles fit on every device of the
/// plan and on the host.
void check_memory(std::size_t count, const Parameters& parameters, const WorkerPlan& plan,
                  std::span<const DeviceInfo> devices);

}  // namespace polyglow
