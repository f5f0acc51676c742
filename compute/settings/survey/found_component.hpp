#pragma once

#include "compute/model/snapshot.hpp"

namespace polyglow {

/// A species with up to this many particles is always taken for individual bodies.
inline constexpr std::size_t few_in_species = 32;

/// A large species has about this many probes, unless that would leave too many particles between them.
inline constexpr std::size_t usual_probes = 8192;

/// What a component's particles stand for. All but the first two are point masses, and name the evidence for
/// that.
enum class Nature : std::uint8_t { samples, tracers, few, stellar_masses, mass_function, binaries, orbiting };

/// One object of one species, such as a galaxy's halo, a star cluster or a belt of asteroids.
struct FoundComponent {
  Component label{};
  Nature nature = Nature::samples;
  /// Its type or its masses say that its particles are samples, even if they need not be softened.
  bool marked_as_samples = false;
  std::size_t count = 0;
  double mass = 0;
  double size = 0;     ///< The median distance of its particles from their median point.
  double speed = 0;    ///< The median distance of their velocities from the median velocity.
  double spacing = 0;  ///< The median of the number density to the power -1/3.
  /// The softening that suits it. Point masses have none, unless they are about to collapse.
  double softening = 0;
  std::size_t central_body = 0;  ///< The input index of the body that its particles orbit, if they do.
  /// The input indices of the particles by which it is measured: all of a small component, and otherwise an
  /// even sample.
  std::vector<std::size_t> probes{};

  [[nodiscard]] bool point_masses() const { return nature > Nature::tracers; }
  /// Returns whether its own gravity far outweighs its motion, so that it will collapse.
  [[nodiscard]] bool collapses(double gravitational_constant) const;
  /// Sets the size and the speed from the probes.
  void measure(const Snapshot& system);
};

/// Describes a component's particles for the user, as in "point masses with binaries among them".
std::string_view describe_nature(Nature nature);

/// Rises smoothly from 0 to 1 between two counts.
double fade_in(std::size_t count, double from, double to);

/// Rounds to the nearest of 1, 1.5, 2, 3, 5 and 7 times a power of ten. Similar components then share one
/// softening, with which the tree is fastest.
double round_softening(double length);

}  // namespace polyglow
