#pragma once

#include "compute/model/particles.hpp"
#include "compute/model/ranks/communicator.hpp"

namespace polyglow {

/// A sample of the particles of one species. Each probe stands for `weight` particles. All of `ranks` have
/// the same probes, and share the search for their neighbours, so a function that takes them is collective.
struct Probes {
  Particles particles;
  Communicator& ranks;
  double weight = 1;
};

struct Clumps {
  /// Each probe's clump. Clumps are numbered from 0, and none is empty.
  std::vector<std::uint32_t> of_probe;
  std::vector<double> spacings;  ///< The number density at each probe, to the power -1/3.
  std::size_t count = 0;
};

/// Returns what find_clumps() gives as Clumps::spacings, without the search for clumps.
std::vector<double> find_spacings(const Probes& probes);

/// Returns the usual softening for particles with these spacings, which is near the lower quartile of the
/// distance to the nearest neighbour.
double softening_for(std::vector<double> spacings);

/// Divides a species into separate objects. These are density peaks far above the saddles between them, found
/// by the persistence-based clustering of Chazal et al. (2013), and self-bound cores that their host's
/// softening would dissolve.
Clumps find_clumps(const Probes& probes, double gravitational_constant);

}  // namespace polyglow
