#pragma once

#include "compute/model/analysis/analysis.hpp"

namespace polyglow {

/// Returns the elements of a relative position and velocity. It is the inverse of place_on().
Orbit orbit_of(glm::dvec3 position, glm::dvec3 velocity, double gravitational_parameter);

/// Collective. Returns the input indices of all particles of a system of up to 64, or else of its massive
/// ones if there are up to 64 of those.
std::vector<std::size_t> bodies_with_orbits(const Snapshot& input);

/// Returns the orbit of each body but the heaviest, about the heavier one that it would circle most quickly.
/// So a moon orbits its planet. Of equal masses, the earlier counts as the heavier. `indices` are the
/// bodies'.
std::vector<BodyOrbit> find_orbits(std::span<const std::size_t> indices, const Particles& bodies,
                                   double gravitational_constant);

}  // namespace polyglow
