#include "compute/gravity/solver_choice.hpp"

#include <algorithm>
#include <cmath>

namespace polyglow {

SolverKind faster_solver(std::size_t count, const Parameters& parameters, std::span<const DeviceInfo> devices,
                         std::span<const std::size_t> chosen, std::optional<std::size_t> massive) {
  if (parameters.needs_direct()) return SolverKind::direct;
  double rate = 0;
  for (const std::size_t index : chosen) rate = std::max(rate, devices[index].nominal_rate);
  // In interactions, a tree step costs something for each particle, and a fixed time for its many short
  // launches.
  const auto particles = static_cast<double>(count);
  const double tree = (6000 * particles + 0.001 * rate) * std::pow(1e-3 / parameters.accuracy, 0.25);
  return tree < particles * static_cast<double>(massive.value_or(count)) ? SolverKind::tree
                                                                         : SolverKind::direct;
}

}  // namespace polyglow
