#pragma once

#include "compute/gravity/solver.hpp"

namespace polyglow {

/// Direct summation over all pairs, which is exact but for rounding.
const Solver& direct_solver();

}  // namespace polyglow
