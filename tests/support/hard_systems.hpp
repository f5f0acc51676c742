// Particle distributions that test the accuracy of the tree solver.
#pragma once

#include <string>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// A system that is hard for a tree in some way, in units with G = 1.
struct HardSystem {
  std::string name;
  Particles particles;
  double softening = 0;
  std::size_t special = 0;  ///< This many leading particles must each meet the accuracy.
};

/// Makes each system with `count` particles. Positions are exact in fp32 and centred near the origin, so
/// devices hold them without rounding.
std::vector<HardSystem> hard_systems(std::size_t count);

}  // namespace polyglow
