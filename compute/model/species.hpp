#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// A division of the particles into species. A species has one type and group, and its masses have no gap of
/// a factor of two or three. So even in a file with no types, a halo's particles are told from a disk's, and
/// a star from its debris.
struct Species {
  std::vector<std::uint32_t> of_particle;  ///< Each particle's species, numbered from 0, in input order.
  std::vector<std::size_t> counts;         ///< The number of particles of each species.
};

Species find_species(const Particles& particles);

}  // namespace polyglow
