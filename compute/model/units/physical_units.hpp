#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace polyglow {

/// G in cm^3/g/s^2: CODATA's value, and the older one that Gadget uses.
inline constexpr double newton_constant = 6.6743e-8;
inline constexpr double gadget_newton_constant = 6.672e-8;

/// These are in CGS. Masses come from the IAU's nominal GM, so that orbits are right whatever the error of G.
inline constexpr double parsec = 3.0856775814913673e18;
inline constexpr double solar_mass = 1.3271244e26 / newton_constant;
inline constexpr double julian_year = 365.25 * 86400;
inline constexpr double hubble_unit = 1e7 / (1e6 * parsec);  ///< 100 km/s/Mpc.

/// What a system's numbers stand for, in cm, g and cm/s.
struct PhysicalUnits {
  double length = 1;
  double mass = 1;
  double velocity = 1;

  [[nodiscard]] double gravitational_constant(double cgs = newton_constant) const {
    return cgs * (mass / length) / (velocity * velocity);
  }
  /// Returns whether the units differ by no more than different codes' constants do.
  [[nodiscard]] bool is_near(const PhysicalUnits& other) const;
  bool operator==(const PhysicalUnits&) const = default;
};

/// Gadget's usual units, which are kpc, 1e10 solar masses and km/s, and G in them.
inline constexpr PhysicalUnits gadget_units{3.085678e21, 1.989e43, 1e5};
inline constexpr double gadget_gravitational_constant = 43007.1;

enum class Dimension : std::uint8_t { length, mass, time, velocity };

/// Returns the size in CGS of a unit such as "kpc", "1e10 Msun", "km/s" or "km s^-1", in upper or lower case.
std::optional<double> parse_unit(std::string_view text, Dimension dimension);
/// Lists the units that parse_unit() accepts, for a message.
std::string unit_names(Dimension dimension);

/// Converts ASCII letters only, whatever the locale.
std::string lower_case(std::string_view text);

}  // namespace polyglow
