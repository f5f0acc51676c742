#pragma once

#include "compute/gravity/solver.hpp"

namespace polyglow {

/// The fast multipole method, in single precision. Its error in each cell is held to a fraction of the least
/// acceleration there. docs/gravity.md describes it.
const Solver& tree_solver();

}  // namespace polyglow
