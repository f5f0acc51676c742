#pragma once

#include <span>

#include "compute/model/particles.hpp"

namespace polyglow {

/// Particles of one species, each of which stands for `weight` of them.
struct Probes {
  const Particles& particles;
  std::span<const std::uint32_t> indices;
  double weight = 1;
};

struct Clumps {
  std::vector<std::uint32_t> of_probe;  ///< Clumps are numbered from 0, and none is empty.
  std::vector<double> spacings;         ///< About each probe: the number density to the power -1/3.
  std::size_t count = 0;
};

/// Those of Clumps::spacings, without the search for clumps.
std::vector<double> find_spacings(const Probes& probes);

/// The usual softening of particles with these spacings, which is near the lower quartile of the distance to
/// the nearest neighbour.
double softening_for(std::vector<double> spacings);

/// Tells a species' objects apart: peaks of density that are far above the saddles between them, by the
/// persistence of Chazal et al. (2013), and self-bound cores that their host's softening would dissolve.
Clumps find_clumps(const Probes& probes, double gravitational_constant);

}  // namespace polyglow
