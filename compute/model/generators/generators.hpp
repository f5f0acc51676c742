// Systems at rest about the origin. G = 1.
#pragma once

#include "compute/model/generators/random.hpp"
#include "compute/model/particles.hpp"

namespace polyglow {

inline constexpr double plummer_radius = 3 * std::numbers::pi / 16;

/// A Plummer sphere in Henon units: mass 1, energy -1/4.
Particles make_plummer(std::size_t count, Random& random);

/// The same, with masses that differ by up to a hundred times, in values that fp32 holds exactly.
Particles make_unequal_plummer(std::size_t count, Random& random);

/// A uniform sphere of mass 1 and radius 1, whose kinetic energy is this part of its binding energy.
Particles make_sphere(std::size_t count, double virial_ratio, Random& random);

/// Hernquist's (1990) cuspy sphere, of mass 1 and scale length 1. It thins out beyond 100.
Particles make_hernquist(std::size_t count, Random& random);

/// Massless particles on circular orbits about a mass of 1, evenly over a ring in the xy plane whose outer
/// radius is 1.
Particles make_ring(std::size_t count, double inner_radius, Random& random);

inline constexpr double galaxy_mass = 9.25;
/// With fewer particles, it has no bulge.
inline constexpr std::size_t fewest_in_galaxy = 10;

/// A disk of mass 1 and scale length 1 in the xy plane, a bulge of mass 0.25 and a halo of mass 8.
Particles make_galaxy(std::size_t count, double softening, Random& random);

}  // namespace polyglow
