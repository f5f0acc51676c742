// The two-body orbits of pairs of particles, ignoring all others.
#pragma once

#include "compute/settings/survey/tree/divided_tree.hpp"

namespace polyglow {

/// Returns the pericentre distance if the pair is bound, and otherwise its present separation.
double closest_approach(const Particle& a, const Particle& b, double gravitational_constant);

/// Returns the orbital period over 2 pi, which is infinite unless the pair is bound.
double radian_time(const Particle& a, const Particle& b, double gravitational_constant);

struct BinaryMember {
  std::uint32_t row = 0;  ///< The particle's row in this rank's slice.
  bool first = false;     ///< It comes before its companion in the input.
  double speed = 0;       ///< The relative speed of the two.
};

/// Finds the bound pairs that are so close that a sample of a smooth system would have one by chance less
/// than once in a thousand times. Returns the members that are in this rank's slice, in no fixed order, and
/// once for each pair that they are in.
std::vector<BinaryMember> find_binaries(const Snapshot& system, const DividedTree& tree,
                                        double gravitational_constant);

}  // namespace polyglow
