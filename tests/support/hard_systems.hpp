#pragma once

#include <string>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// A system that is hard for a tree in some way. G = 1.
struct HardSystem {
  std::string name;
  Particles particles;
  double softening = 0;
  std::size_t special = 0;  ///< This many at the start must each meet the accuracy.
};

/// Positions are exact in fp32 and about the origin, so devices hold them as they are.
std::vector<HardSystem> hard_systems(std::size_t count);

}  // namespace polyglow
