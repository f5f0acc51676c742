#pragma once

#include <span>

#include "compute/device/device_list.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// The faster solver for `count` particles on the fastest of these devices. It depends on no timing, and not
/// on how many workers there are. Unless it is told how many are `massive`, all are.
SolverKind faster_solver(std::size_t count, const Parameters& parameters, std::span<const DeviceInfo> devices,
                         std::span<const std::size_t> chosen, std::optional<std::size_t> massive = {});

}  // namespace polyglow
