#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// Returns what periodicity adds to the Newtonian gravity of a unit mass, with G = 1, at an offset from it.
/// The offset must be the shortest of its images, and may be 0. The mean density is taken away, and the whole
/// potential has a mean of 0. It is Ewald's sum, in fp64, and is the reference for periodic solvers.
Force ewald_correction(glm::dvec3 offset, double side);

}  // namespace polyglow
