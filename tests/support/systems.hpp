// Systems to test with, and measures of the error against the fp64 reference.
#pragma once

#include <span>

#include "compute/model/physics/reference.hpp"

namespace polyglow {

/// Makes a Plummer sphere whose masses differ by up to a hundred times, in values that fp32 holds exactly.
Particles unequal_cluster(std::size_t count);

/// Makes two such spheres, whose centres are that far apart in an oblique direction. The particles of the
/// first come first.
Particles two_clusters(std::size_t count, double distance);

/// Returns the system with its lengths, masses and velocities multiplied by these factors.
Particles rescaled(Particles particles, double length, double mass, double speed);

struct ForceErrors {
  double acceleration = 0;
  double potential = 0;
};

/// Returns a quantile of the relative errors against the fp64 reference, over at most 2,000 of the particles
/// that have forces.
ForceErrors force_errors(const Particles& particles, const Parameters& parameters,
                         std::span<const Force> forces, double fraction,
                         std::span<const double> softenings = {});

}  // namespace polyglow
