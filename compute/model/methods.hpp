// The solvers and integrators that exist, and what each can do. Code outside a method's own files asks these
// tables, and does not test for a kind.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace polyglow {

/// Checkpoints store these numbers, so a new kind goes at the end.
enum class SolverKind : std::uint8_t { direct, tree };

struct SolverTraits {
  std::string_view name;
  /// Its forces have an error, which it calibrates to the run's accuracy.
  bool approximate = false;
  bool double_precision = false;
  /// It can give the time derivatives of the accelerations.
  bool jerks = false;
  /// Every step leaves potentials in the state, so measuring the energy needs no further forces.
  bool potentials_from_steps = false;
  /// Its forces come with smoothing lengths for drawing.
  bool smoothing_lengths = false;
  /// Each worker owns a region of space, and particles move between workers.
  bool migrates = false;
  /// It cannot run when the particles do not attract each other.
  bool needs_self_gravity = false;
};

/// The rows are in the order of SolverKind.
inline constexpr std::array solver_traits{
    SolverTraits{.name = "direct", .double_precision = true, .jerks = true},
    SolverTraits{.name = "tree",
                 .approximate = true,
                 .potentials_from_steps = true,
                 .smoothing_lengths = true,
                 .migrates = true,
                 .needs_self_gravity = true}};

constexpr const SolverTraits& traits_of(SolverKind solver) {
  return solver_traits.at(static_cast<std::size_t>(solver));
}

/// Checkpoints store these numbers, so a new kind goes at the end.
enum class IntegratorKind : std::uint8_t { leapfrog, hermite };

struct IntegratorTraits {
  std::string_view name;
  /// It needs the time derivatives of the accelerations from the solver, and keeps them in the state.
  bool jerks = false;
  /// Each particle always has a step of its own, whether or not block steps were asked for.
  bool always_adaptive = false;
  /// The name as it is written in a sentence.
  std::string_view title{};
  /// The global error falls with this power of the time step.
  int order = 2;
  /// It estimates the error of every step itself, so no sample of particles has to be watched for it.
  bool estimates_error = false;
  /// It can restart a particle from a nozzle.
  bool nozzle = false;
};

/// The rows are in the order of IntegratorKind.
inline constexpr std::array integrator_traits{
    IntegratorTraits{.name = "leapfrog", .title = "leapfrog", .nozzle = true},
    IntegratorTraits{.name = "hermite",
                     .jerks = true,
                     .always_adaptive = true,
                     .title = "Hermite",
                     .order = 4,
                     .estimates_error = true}};

constexpr const IntegratorTraits& traits_of(IntegratorKind integrator) {
  return integrator_traits.at(static_cast<std::size_t>(integrator));
}

constexpr std::string_view name_of(SolverKind solver) {
  return traits_of(solver).name;
}

constexpr std::string_view name_of(IntegratorKind integrator) {
  return traits_of(integrator).name;
}

}  // namespace polyglow
