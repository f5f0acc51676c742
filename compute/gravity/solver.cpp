#include "compute/gravity/solver.hpp"

#include <array>

#include "compute/gravity/direct/direct_solver.hpp"
#include "compute/gravity/fmm/tree_solver.hpp"

namespace polyglow {

const Solver& solver_for(SolverKind kind) {
  // In the order of SolverKind.
  const std::array solvers{&direct_solver(), &tree_solver()};
  static_assert(std::tuple_size_v<decltype(solvers)> == solver_traits.size());
  return *solvers.at(static_cast<std::size_t>(kind));
}

}  // namespace polyglow
