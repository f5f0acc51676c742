#include "compute/settings/automatic/solver_choice.hpp"

#include <cmath>

#include "compute/settings/validation.hpp"

namespace polyglow {

SolverKind faster_solver(std::size_t count, const Parameters& parameters, const Hardware& hardware,
                         std::optional<std::size_t> massive) {
  if (!solver_suits(SolverKind::tree, parameters)) return SolverKind::direct;
  // Costs are counted in pair interactions. The tree's is a cost for each particle, plus a fixed time for its
  // many short kernel launches.
  const auto particles = static_cast<double>(count);
  const double tree =
      (6000 * particles + 0.0006 * hardware.rate) * std::pow(1e-3 / parameters.accuracy, 0.25);
  // A box has 27 images to sum, which cost the tree about four times as much.
  const double images = parameters.box.periodic() ? 7 : 1;
  return tree < images * particles * static_cast<double>(massive.value_or(count)) ? SolverKind::tree
                                                                                  : SolverKind::direct;
}

}  // namespace polyglow
