// Checks of a case's results against the host's fp64 reference.
#pragma once

#include "app/engine/simulation.hpp"

namespace polyglow {

struct CheckResult {
  double error = 0;
  std::string fault{};  ///< It says why the result is wrong, and is empty if it is right.
};

/// Takes one more step, and checks the forces that it left and how it moved the particles. The error is the
/// 99th percentile of the relative force error, over a fixed sample.
CheckResult check_step(Simulation& simulation, double tolerance);

/// Checks `light`, the compositor's RGBA sum for that view of the input. The error is the sum of the pixels'
/// differences, as a fraction of all the light.
CheckResult check_light(std::span<const float> light, const Snapshot& input, Simulation& simulation,
                        const View& view, double tolerance);

}  // namespace polyglow
