#pragma once

#include <span>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Plain fp64 direct summation: the measure of every solver.
/// With no softening, particles at the same place exert nothing on each other.
Force reference_force(const Particles& particles, std::size_t target, double gravitational_constant,
                      double softening);

/// With all that the parameters say of softening and fields. `own` is a snapshot's list of softenings.
Force reference_force(const Particles& particles, std::size_t target, const Parameters& parameters,
                      std::span<const double> own = {});

/// The same at some rows, on all cores.
std::vector<Force> reference_forces(const Particles& particles, const Parameters& parameters,
                                    std::span<const std::size_t> rows, std::span<const double> own = {});

}  // namespace polyglow
