// Pairs of particles, taken as two bodies alone.
#pragma once

#include "compute/settings/survey/mass_tree.hpp"

namespace polyglow {

/// The pericentre of their orbit if they are bound, and otherwise their present distance.
double closest_approach(const Particle& a, const Particle& b, double gravitational_constant);

/// The period of their orbit over 2 pi, which is infinite unless they are bound.
double radian_time(const Particle& a, const Particle& b, double gravitational_constant);

struct Binary {
  std::array<std::uint32_t, 2> members{};  ///< Input indices.
  double speed = 0;                        ///< Of one against the other.
};

/// The bound pairs so close that a sample of a smooth system would have one by chance less than
/// once in a thousand times. `tree` holds all the particles.
std::vector<Binary> find_binaries(const Particles& particles, const MassTree& tree,
                                  double gravitational_constant);

}  // namespace polyglow
