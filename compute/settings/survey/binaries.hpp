// The two-body orbits of pairs of particles, ignoring all others.
#pragma once

#include "compute/settings/survey/mass_tree.hpp"

namespace polyglow {

/// Returns the pericentre distance if the pair is bound, and otherwise its present separation.
double closest_approach(const Particle& a, const Particle& b, double gravitational_constant);

/// Returns the orbital period over 2 pi, which is infinite unless the pair is bound.
double radian_time(const Particle& a, const Particle& b, double gravitational_constant);

struct Binary {
  std::array<std::uint32_t, 2> members{};  ///< The input indices of the two particles.
  double speed = 0;                        ///< Their relative speed.
};

/// Finds the bound pairs that are so close that a sample of a smooth system would have one by chance less
/// than once in a thousand times. `tree` must hold all the particles.
std::vector<Binary> find_binaries(const Particles& particles, const MassTree& tree,
                                  double gravitational_constant);

}  // namespace polyglow
