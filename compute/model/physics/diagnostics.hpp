#pragma once

#include <span>

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// The energies and the momentum that the devices sum, in the input's units.
struct Totals {
  double kinetic = 0;
  double potential = 0;
  glm::dvec3 momentum{0};

  [[nodiscard]] double energy() const { return kinetic + potential; }
  bool operator==(const Totals&) const = default;
};

/// Sums over the particles, computed on the host in fp64.
struct Bulk {
  double mass = 0;
  glm::dvec3 centre{0};  ///< The centre of mass, or the mean position if there is no mass.
  double kinetic = 0;
  glm::dvec3 momentum{0};
  glm::dvec3 angular_momentum{0};               ///< It is taken about the origin.
  std::array<std::size_t, max_types> counts{};  ///< The number of particles of each type.
};

Bulk bulk_of(const Particles& particles);
Bulk bulk_of(const Snapshot& system);

/// Finds the centre by the shrinking-sphere method (Power et al. 2003, MNRAS 338, 14), down to a tenth of the
/// particles but no fewer than 100. Unlike the centre of mass, it follows a core that recoils from its
/// escapers.
glm::dvec3 density_centre(const Snapshot& system);

/// Returns the radii of the smallest spheres about `centre` that hold these fractions of the mass. The
/// fractions must be in ascending order.
std::vector<double> lagrangian_radii(const Snapshot& system, glm::dvec3 centre,
                                     std::span<const double> fractions);

}  // namespace polyglow
