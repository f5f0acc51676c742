#pragma once

#include "compute/model/parameters.hpp"

namespace polyglow {

/// What the choices know of a run's devices. It depends on no timing, and not on how many workers there are.
struct Hardware {
  double rate = 0;   ///< The fastest device nominally does this many interactions a second.
  bool fp64 = true;  ///< Every device has double precision.
};

/// Returns the solver that should be faster for `count` particles, among those that the parameters allow. If
/// `massive` is not given, all particles are taken to have mass.
SolverKind faster_solver(std::size_t count, const Parameters& parameters, const Hardware& hardware,
                         std::optional<std::size_t> massive = {});

}  // namespace polyglow
