#pragma once

#include <span>

#include "compute/model/particles.hpp"

namespace polyglow {

/// What the devices sum, in the input's units.
struct Totals {
  double kinetic = 0;
  double potential = 0;
  glm::dvec3 momentum{0};

  [[nodiscard]] double energy() const { return kinetic + potential; }
  bool operator==(const Totals&) const = default;
};

/// Sums over the particles, in fp64.
struct Bulk {
  double mass = 0;
  glm::dvec3 centre{0};  ///< Of mass; of the positions if there is no mass.
  double kinetic = 0;
  glm::dvec3 momentum{0};
  glm::dvec3 angular_momentum{0};               ///< About the origin.
  std::array<std::size_t, max_types> counts{};  ///< Of each type.
};

Bulk bulk_of(const Particles& particles);

/// Where a sphere ends that shrinks about its own centre of mass, down to a tenth of the particles but no
/// fewer than 100. Unlike the centre of mass, it follows a core that recoils from its escapers.
glm::dvec3 density_centre(const Particles& particles);

/// The smallest spheres about `centre` that hold each of these rising fractions of the mass.
std::vector<double> lagrangian_radii(const Particles& particles, glm::dvec3 centre,
                                     std::span<const double> fractions);

}  // namespace polyglow
