// How far a case's own results are from the host's fp64 reference.
#pragma once

#include "app/engine/simulation.hpp"

namespace polyglow {

struct Verdict {
  double error = 0;
  std::string fault{};  ///< Why it is wrong, or empty.
};

/// Takes one more step, and checks the forces that it left and how it moved the particles. The error is the
/// 99th percentile of the relative force error, over a fixed sample.
Verdict check_step(Simulation& simulation, double tolerance);

/// `light` is the compositor's sum for that view of the input, in RGBA. The error is the sum of the pixels'
/// differences, as a part of all the light.
Verdict check_light(std::span<const float> light, const Snapshot& input, Simulation& simulation,
                    const View& view, double tolerance);

}  // namespace polyglow
