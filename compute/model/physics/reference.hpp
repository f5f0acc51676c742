#pragma once

#include <span>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Computes the force on one particle by fp64 direct summation with Plummer softening. Every solver is
/// checked against this. With no softening, particles at the same position exert nothing on each other.
Force reference_force(const Particles& particles, std::size_t target, double gravitational_constant,
                      double softening);

/// Computes the force with the parameters' softening kernel, softenings, external fields and periodic box.
/// `own` is a snapshot's list of softenings.
Force reference_force(const Particles& particles, std::size_t target, const Parameters& parameters,
                      std::span<const double> own = {});

/// Computes those forces for the particles at `rows`, on all cores.
std::vector<Force> reference_forces(const Particles& particles, const Parameters& parameters,
                                    std::span<const std::size_t> rows, std::span<const double> own = {});

}  // namespace polyglow
