#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// The particles of one type and group whose masses form one run, with no gap of a factor of two or three.
/// So a halo's particles are told from a disk's, and a star from its debris, in a file that has no types.
struct Species {
  std::vector<std::uint32_t> of_particle;  ///< In input order. Species are numbered from 0.
  std::vector<std::size_t> counts;         ///< Of each species.
};

Species find_species(const Particles& particles);

}  // namespace polyglow
