#pragma once

#include <string_view>

#include "compute/model/snapshot.hpp"

namespace polyglow {

enum class Precision : std::uint8_t { fp32, fp64 };

enum class SolverKind : std::uint8_t { direct, tree };

constexpr std::string_view name_of(SolverKind solver) {
  return solver == SolverKind::tree ? "tree" : "direct";
}

/// In the input's units.
struct Parameters {
  double gravitational_constant = 1;
  double softening = 0;  ///< Plummer; may be 0.
  double time_step = 0;
  Precision precision = Precision::fp32;
  SolverKind solver = SolverKind::direct;  ///< The tree needs fp32.
  double accuracy = 1e-3;                  ///< The tree's relative force error at the 99th percentile.

  bool operator==(const Parameters&) const = default;
};

/// What a scene or a checkpoint asks for, where the user does not say otherwise.
struct Preferences {
  std::optional<double> time_step{};
  std::optional<Precision> precision{};
  std::optional<SolverKind> solver{};
  std::optional<double> accuracy{};
};

/// The user's, and then the input's. Double precision sets aside an input's tree, and the tree its precision.
Preferences merged(const Preferences& user, Preferences input);

inline constexpr double least_accuracy = 1e-5;
inline constexpr double largest_accuracy = 0.1;

/// The snapshot's own, or the median of those of its particles.
std::optional<double> stated_softening(const Snapshot& snapshot);

/// The lower quartile of the nearest-neighbour distance. A few bodies are point masses, and get 0.
double default_softening(const Particles& particles);

/// A step that resolves the strongest accelerations, those that a collapse would bring, and the system's
/// crossing time.
double default_time_step(const Particles& particles, double gravitational_constant, double softening);

/// Rounds to two significant digits, so that a printed default is the value in use.
double round_to_two_digits(double value);

}  // namespace polyglow
