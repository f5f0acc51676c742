#pragma once

#include "compute/model/parameters.hpp"

namespace polyglow {

/// What the choices know of a run's devices. It depends on no timing, and not on how many workers there are.
struct Hardware {
  double rate = 0;   ///< The nominal interactions a second of the fastest.
  bool fp64 = true;  ///< All have double precision.
};

/// For `count` particles. Unless it is told how many are `massive`, all are.
SolverKind faster_solver(std::size_t count, const Parameters& parameters, const Hardware& hardware,
                         std::optional<std::size_t> massive = {});

}  // namespace polyglow
