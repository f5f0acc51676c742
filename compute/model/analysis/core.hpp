#pragma once

#include "compute/model/analysis/analysis.hpp"

namespace polyglow {

/// Where a component is densest and how that part moves, as a sample of its particles shows.
struct Core {
  glm::dvec3 centre{0};
  glm::dvec3 velocity{0};
  glm::dvec3 axis{0, 0, 1};      ///< The direction of the spin of all but the outermost tenth.
  std::vector<double> radii{};   ///< The sample's distances from the centre, in rising order.
  std::vector<double> speeds{};  ///< Its speeds relative to the core, likewise.
  bool off_centre = false;       ///< As in ComponentAnalysis.

  /// Whether the two lie and move together, as the disk and the halo of one galaxy do.
  [[nodiscard]] bool coincides_with(const Core& other) const;
  /// Returns the radii between that many shells, which are even in the logarithm and hold nearly all
  /// particles. It is empty if they have no extent.
  [[nodiscard]] std::vector<double> shell_edges(std::size_t bins) const;
};

/// The centre is the density-weighted mean (Casertano and Hut 1985, ApJ 298, 80) of the quarter of the sample
/// around its densest point, so it stays on a satellite that has lost most of its mass. A sample with no
/// clear peak of density, such as a ring or a few bodies, has its centre of mass. Of several similar peaks,
/// it takes that at the `other` core, if there is one.
Core find_core(Particles sample, const Core* other);

}  // namespace polyglow
