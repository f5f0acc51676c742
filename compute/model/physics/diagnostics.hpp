#pragma once

#include <glm/vec4.hpp>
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

inline constexpr std::size_t centre_sample_size = 65536;

/// Finds the centre by the shrinking-sphere method (Power et al. 2003, MNRAS 338, 14), down to a tenth of the
/// particles but no fewer than 100. Unlike the centre of mass, it follows a core that recoils from its
/// escapers.
/// Each point has its mass in w.
glm::dvec3 density_centre(std::vector<glm::dvec4> within);
/// Finds it from at most centre_sample_size evenly spread particles.
glm::dvec3 density_centre(const Snapshot& system);

/// Returns the radii of the smallest spheres about `centre` that hold these fractions of the mass. The
/// fractions must be in ascending order.
std::vector<double> lagrangian_radii(const Snapshot& system, glm::dvec3 centre,
                                     std::span<const double> fractions);

inline constexpr std::array lagrangian_fractions{0.1, 0.25, 0.5, 0.75, 0.9};

/// What a row of diagnostics has beside the totals.
struct Structure {
  glm::dvec3 angular_momentum{0};  ///< It is taken about the origin.
  glm::dvec3 centre{0};            ///< The density centre.
  std::vector<double> radii;       ///< There is one for each of the lagrangian_fractions.
};

Structure structure_of(const Snapshot& system);

}  // namespace polyglow
