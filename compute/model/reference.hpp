#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// Plain fp64 direct summation: the measure of every solver.
/// With no softening, particles at the same place exert nothing on each other.
Force reference_force(const Particles& particles, std::size_t target, double gravitational_constant,
                      double softening);

}  // namespace polyglow
