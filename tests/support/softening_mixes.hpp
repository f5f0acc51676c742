#pragma once

#include <string>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// A way to give a system's particles their softenings.
struct SofteningMix {
  std::string name;
  SofteningKernel kernel;
  std::vector<double> softenings;  ///< One a particle, or none.

  /// For the tree, with `least` for the particles that have no other.
  [[nodiscard]] Parameters parameters(double least, double accuracy = 1e-3) const;
};

/// With each kernel: `least` for all; four times that for the halo; eight up to that, by type and galaxy and
/// then at random; and one for every particle at random, from half of `least` to five times it.
std::vector<SofteningMix> softening_mixes(const Particles& particles, double least);

}  // namespace polyglow
