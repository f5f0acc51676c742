// Systems to test with, and measures of how far a result is from the truth.
#pragma once

#include <span>

#include "compute/model/reference.hpp"

namespace polyglow {

/// A Plummer sphere whose masses differ by up to a hundred times, in values that fp32 holds exactly.
Particles unequal_cluster(std::size_t count);

/// Two such spheres, one after the other, whose centres are that far apart in an oblique direction.
Particles two_clusters(std::size_t count, double distance);

/// The same system with lengths, masses and velocities multiplied.
Particles rescaled(Particles particles, double length, double mass, double speed);

struct ForceErrors {
  double acceleration = 0;
  double potential = 0;
};

/// A quantile of the relative errors against the fp64 reference, over at most 2,000 of the particles that
/// have forces.
ForceErrors force_errors(const Particles& particles, const Parameters& parameters,
                         std::span<const Force> forces, double fraction,
                         std::span<const double> softenings = {});

}  // namespace polyglow
