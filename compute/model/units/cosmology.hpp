// What the values of a cosmological snapshot stand for.
#pragma once

#include <optional>

#include "compute/model/cosmology/expansion.hpp"

namespace polyglow {

/// A physical quantity is the stored one times these powers of the scale factor and of h.
struct Scaling {
  double a = 0;
  double h = 0;

  bool operator==(const Scaling&) const = default;
};

/// How a code stores comoving values. The physical velocity is the peculiar one.
struct Conventions {
  Scaling length{};
  Scaling mass{};
  Scaling velocity{};
  bool centred = false;  ///< The box is centred on the origin, and does not have its corner there.

  bool operator==(const Conventions&) const = default;
};

inline constexpr Conventions gadget_conventions{{1, -1}, {0, -1}, {0.5, 0}};
inline constexpr Conventions swift_conventions{{1, 0}, {0, 0}, {0, 0}};
inline constexpr Conventions tipsy_conventions{{1, 0}, {0, 0}, {1, 0}, true};

/// The cosmology of a snapshot in comoving coordinates, whose time is its scale factor.
struct Cosmology {
  double redshift = 0;
  double omega_matter = 0;  ///< It is 0 if the file does not say.
  double omega_lambda = 0;
  double hubble = 0;  ///< h, the Hubble constant in 100 km/s/Mpc. It is 0 if the file does not say.
  Conventions conventions = gadget_conventions;

  [[nodiscard]] double scale_factor() const { return 1 / (1 + redshift); }
  [[nodiscard]] bool is_known() const { return omega_matter > 0 && hubble > 0; }
  /// Whether it has expanded without a halt from the big bang to that scale factor.
  [[nodiscard]] bool reaches(double a) const { return Expansion{omega_matter, omega_lambda}.reaches(a); }
  /// Returns the factor from a stored value to the physical one. An unknown h counts as 1.
  [[nodiscard]] double factor(Scaling scaling) const;

  bool operator==(const Cosmology&) const = default;
};

constexpr double redshift_at(double scale_factor) {
  return 1 / scale_factor - 1;
}

/// Returns today's critical density in g/cm^3, for that h.
double critical_density(double hubble);

/// Returns how the universe expands, with times in seconds, if the cosmology says enough.
std::optional<Expansion> expansion_in_seconds(const Cosmology& cosmology);

}  // namespace polyglow
