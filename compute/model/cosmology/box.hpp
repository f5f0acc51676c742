#pragma once

#include <glm/glm.hpp>
#include <optional>
#include <string>

#include "compute/model/cosmology/expansion.hpp"
#include "compute/model/snapshot.hpp"

namespace polyglow {

/// Single precision rounds each acceleration in a box of mass M and side L by up to this part of GM/L^2.
inline constexpr double rounding_of_pull = 3e-6;

/// The periodic box of a run, in the input's units. An isolated system has one with no side.
struct Box {
  double side = 0;
  Conventions conventions{};  ///< Those of the input. They also say where the box lies.
  /// With this, the run is comoving: its time is the scale factor, and its steps are in the logarithm of
  /// that.
  std::optional<Expansion> expansion{};

  [[nodiscard]] bool periodic() const { return side > 0; }
  [[nodiscard]] bool comoving() const { return expansion.has_value(); }
  [[nodiscard]] double scale_factor_at(double time) const { return comoving() ? time : 1; }
  [[nodiscard]] glm::dvec3 centre() const { return glm::dvec3(conventions.centred ? 0 : side / 2); }
  /// Returns the image of a position that is in the box, even once it is rounded to 32 bits.
  [[nodiscard]] glm::dvec3 wrapped(glm::dvec3 position) const;
  /// Returns the shortest of the images of an offset.
  [[nodiscard]] glm::dvec3 shortest(glm::dvec3 offset) const {
    return offset - side * glm::round(offset / side);
  }

  bool operator==(const Box&) const = default;
};

/// Collective. Returns the least and the largest of the particles' coordinates.
std::pair<glm::dvec3, glm::dvec3> bounds_of(const Snapshot& snapshot);

/// Returns the place and the size of a snapshot's box, with no expansion, whether or not it is run as
/// periodic.
Box extent_of_box(const Snapshot& snapshot);

/// Collective. Returns the box in which a snapshot runs under that value of G. The Hubble rate follows from
/// its units or, if it has none that suit G, from its mean density.
Box box_of(const Snapshot& snapshot, double gravitational_constant);

/// Collective. Returns the mean density of a cosmological box, as a part of the critical density.
double density_parameter_of(const Snapshot& snapshot, double gravitational_constant);

/// Collective. Returns why a cosmological snapshot cannot be evolved as one, as a clause with the remedy. It
/// is empty if nothing stands in the way.
std::string comoving_obstacle(const Snapshot& snapshot, double gravitational_constant);

/// Marks a snapshot with a box as periodic, and wraps its particles. A cosmological one whose lengths are not
/// comoving, or whose powers of h would change G, is converted.
void make_periodic(Snapshot& snapshot);

/// Returns the factor from a snapshot's velocities to peculiar ones in the same unit, at a scale factor.
double peculiar_factor(const Snapshot& snapshot, double scale_factor);

/// Returns the factor on the comoving softenings at a scale factor. From `redshift` on, it keeps their
/// physical lengths within 2.2%, in steps of twice that.
double softening_factor(double redshift, double scale_factor);

}  // namespace polyglow
