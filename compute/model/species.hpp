#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// A division of the particles into species. A species has one type and group, and its masses have no gap of
/// a factor of two or three. So even in a file with no types, a halo's particles are told from a disk's, and
/// a star from its debris.
struct Species {
  /// The species of each particle of this rank's slice. Species are numbered from 0.
  std::vector<std::uint32_t> of_particle;
  std::vector<std::size_t> counts;  ///< The number of particles of each species in the whole system.
};

Species find_species(const Snapshot& system);

}  // namespace polyglow
