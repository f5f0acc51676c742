#include "compute/settings/automatic/solver_choice.hpp"

#include <cmath>

namespace polyglow {

SolverKind faster_solver(std::size_t count, const Parameters& parameters, const Hardware& hardware,
                         std::optional<std::size_t> massive) {
  if (parameters.needs_direct()) return SolverKind::direct;
  // In interactions, a tree step costs something for each particle, and a fixed time for its many short
  // launches.
  const auto particles = static_cast<double>(count);
  const double tree = (6000 * particles + 0.001 * hardware.rate) * std::pow(1e-3 / parameters.accuracy, 0.25);
  return tree < particles * static_cast<double>(massive.value_or(count)) ? SolverKind::tree
                                                                         : SolverKind::direct;
}

}  // namespace polyglow
