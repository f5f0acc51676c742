// Stellar mass functions and primordial binaries.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "compute/model/generators/generators.hpp"

namespace polyglow {

enum class MassFunction : std::uint8_t { equal, kroupa, salpeter };
inline constexpr std::array<std::string_view, 3> mass_function_names{"equal", "kroupa", "salpeter"};

/// The masses of a cluster's stars, and its binaries.
struct StellarPopulation {
  MassFunction mass_function = MassFunction::equal;
  glm::dvec2 masses{0.08, 100};  ///< The least and the most, in solar masses.
  double binary_fraction = 0;    ///< The fraction of the systems that have two stars.
  glm::dvec2 axes{0};            ///< The least and the most semi-major axis of a binary.

  /// Returns the mass of the star that is heavier than that fraction of the others, in solar masses.
  [[nodiscard]] double mass_at(double fraction) const;
  [[nodiscard]] double mean_mass() const;
  /// The first two of that many stars are a binary, and so on for this many pairs.
  [[nodiscard]] std::size_t binaries(std::size_t stars) const;
};

/// Collective. Turns the equal particles of a sphere of mass 1 into stars of that total mass, with G = 1.
/// Returns the sum of the masses that it drew, in solar masses.
double draw_stars(const Portion& portion, const StellarPopulation& population, Random& random);

}  // namespace polyglow
