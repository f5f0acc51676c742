// A scene's file, taken as a rigid body for the orbits of components.
#pragma once

#include "compute/model/generators/scene_part.hpp"

namespace polyglow {

/// Collective. Returns one particle with a file's mass, at its centre of mass and with its mean velocity.
Particle as_one_body(const Snapshot& file);

/// Collective. Returns the fraction of a file's mass that is within each distance from its centre of mass.
RadialProfile measured_mass_profile(const Snapshot& file);

}  // namespace polyglow
