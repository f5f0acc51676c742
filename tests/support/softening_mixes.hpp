#pragma once

#include <string>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// A way to give a system's particles their softenings.
struct SofteningMix {
  std::string name;
  SofteningKernel kernel;
  std::vector<double> softenings;  ///< It has one value per particle, or is empty.

  /// Returns parameters for the tree solver, in which particles without their own softening get `least`.
  [[nodiscard]] Parameters parameters(double least, double accuracy = 1e-3) const;
};

/// Returns five mixes for each softening kernel. "one" gives every particle `least`, and "halo" gives the
/// halo four times that. "types" and "eight" use eight values in that range, by type and galaxy or at random.
/// "each" draws a value for every particle, from half of `least` to five times it.
std::vector<SofteningMix> softening_mixes(const Particles& particles, double least);

}  // namespace polyglow
