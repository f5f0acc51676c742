#pragma once

#include <string_view>

#include "compute/model/snapshot.hpp"
#include "compute/model/surroundings.hpp"

namespace polyglow {

enum class Precision : std::uint8_t { fp32, fp64 };

enum class SolverKind : std::uint8_t { direct, tree };

constexpr std::string_view name_of(SolverKind solver) {
  return solver == SolverKind::tree ? "tree" : "direct";
}

enum class IntegratorKind : std::uint8_t { leapfrog, hermite };
inline constexpr std::array<std::string_view, 2> integrator_names{"leapfrog", "hermite"};
inline constexpr std::array<std::string_view, 2> precision_names{"single", "double"};

constexpr std::string_view name_of(IntegratorKind integrator) {
  return integrator_names.at(static_cast<std::size_t>(integrator));
}

/// By ParticleType.
using TypeSoftenings = std::array<std::optional<double>, type_count>;

/// In the input's units.
struct Parameters {
  double gravitational_constant = 1;
  double softening = 0;  ///< Of the particles that have no other; may be 0.
  double time_step = 0;  ///< With block steps, the longest.
  Precision precision = Precision::fp32;
  SolverKind solver = SolverKind::direct;  ///< The tree needs fp32.
  double accuracy = 1e-3;                  ///< The tree's relative force error at the 99th percentile.

  IntegratorKind integrator = IntegratorKind::leapfrog;  ///< Hermite needs the direct solver.
  bool block_steps = false;                              ///< For leapfrog. Hermite always has them.
  double step_tolerance = 0.02;                          ///< The eta of the integrator's criterion.
  SofteningKernel kernel = SofteningKernel::plummer;
  bool own_softenings = false;       ///< The snapshot's list counts.
  TypeSoftenings type_softenings{};  ///< These come before all others.
  bool self_gravity = true;
  Surroundings surroundings{};

  [[nodiscard]] bool adaptive() const { return block_steps || integrator == IntegratorKind::hermite; }
  /// Whether the tree is ruled out.
  [[nodiscard]] bool needs_direct() const {
    return precision == Precision::fp64 || integrator == IntegratorKind::hermite || !self_gravity;
  }
  bool operator==(const Parameters&) const = default;
};

/// What a scene or a checkpoint asks for, where the user does not say otherwise.
struct Preferences {
  std::optional<double> time_step{};
  std::optional<Precision> precision{};
  std::optional<SolverKind> solver{};
  std::optional<double> accuracy{};
  std::optional<IntegratorKind> integrator{};
  std::optional<bool> block_steps{};
  std::optional<double> step_tolerance{};
  std::optional<SofteningKernel> kernel{};
  std::optional<bool> own_softenings{};
  std::optional<TypeSoftenings> type_softenings{};
  std::optional<bool> self_gravity{};
  Surroundings surroundings{};
  std::optional<double> softening{};
};

/// Text that differs if they would move the same state differently.
std::string fingerprint(const Parameters& parameters);

/// All that they leave no choice in.
Preferences preferences_for(const Parameters& parameters);

/// Sets those that the preferences have.
void adopt(const Preferences& wanted, Parameters& parameters);

/// The user's, and then the input's, but for what the user's choices rule out or make meaningless. The user's
/// fields replace all of the input's, and likewise the obstacles, the nozzle and the force.
Preferences merged(const Preferences& user, Preferences input);

inline constexpr double least_accuracy = 1e-5;
inline constexpr double largest_accuracy = 0.1;
inline constexpr double least_step_tolerance = 1e-10;
inline constexpr double largest_step_tolerance = 1000;

/// Throws InputError for values that are out of range, or that do not go together.
void check_parameters(const Parameters& parameters);

/// The snapshot's own, or the median of those of its particles.
std::optional<double> stated_softening(const Snapshot& snapshot);

/// The lower quartile of the nearest-neighbour distance. A few bodies are point masses, and get 0.
double default_softening(const Particles& particles);

/// A step that resolves the strongest accelerations, those that a collapse would bring, and the system's
/// crossing time.
double default_time_step(const Particles& particles, double gravitational_constant, double softening);

/// Likewise with the fields and, for block steps, the longest step.
double default_time_step(const Particles& particles, const Parameters& parameters);

/// The usual longest block step, in shared steps.
double block_step_factor(std::size_t count);

/// Far smaller for a few bodies under Hermite in double precision, which cost little and are often chaotic.
double default_step_tolerance(std::size_t count, const Parameters& parameters);

/// Rounds to two significant digits, so that a printed default is the value in use.
double round_to_two_digits(double value);

}  // namespace polyglow
