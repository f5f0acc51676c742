#pragma once

#include <vector>

#include "compute/model/cosmology/box.hpp"

namespace polyglow {

/// A group of friends of friends. Its values are in the input's units and conventions.
struct Halo {
  std::size_t count = 0;
  double mass = 0;
  glm::dvec3 centre{0};    ///< Its centre of mass, in the box.
  glm::dvec3 velocity{0};  ///< That of its centre of mass.
  double radius = 0;       ///< The rms distance of its mass from there.
};

struct HaloCatalogue {
  double linking_length = 0;
  std::vector<Halo> haloes{};  ///< The heaviest comes first.
};

inline constexpr std::size_t fewest_in_halo = 32;

/// Collective. Finds the groups of at least fewest_in_halo particles that are linked by distances under a
/// fifth of their mean spacing (Davis et al. 1985, ApJ 292, 371). It links the dark matter or, if there is
/// none, all that has mass.
HaloCatalogue find_haloes(const Snapshot& snapshot);

}  // namespace polyglow
