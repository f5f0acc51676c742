#pragma once

#include "app/engine/workers/worker/worker_configuration.hpp"
#include "compute/settings/automatic/solver_choice.hpp"

namespace polyglow {

/// Masses, and the points at which their gravity is wanted. It refers to the caller's arrays.
struct ForceProblem {
  std::span<const double> masses;
  std::span<const double> positions;     ///< It has x, y and z for each mass in turn.
  std::span<const double> softenings{};  ///< It is empty, or has one for each mass.
  /// Without these, the gravity is wanted at the masses themselves. Targets are laid out as the positions
  /// are.
  std::optional<std::span<const double>> targets{};

  /// The devices get a row for each mass, and then one with no mass for each target.
  [[nodiscard]] std::size_t rows() const { return masses.size() + (targets ? targets->size() / 3 : 0); }
  [[nodiscard]] std::size_t first_wanted_row() const { return targets ? masses.size() : 0; }
  [[nodiscard]] std::size_t wanted_rows() const { return rows() - first_wanted_row(); }
  [[nodiscard]] double mass(std::size_t row) const { return row < masses.size() ? masses[row] : 0; }
  [[nodiscard]] glm::dvec3 position(std::size_t row) const {
    const double* own = row < masses.size() ? &positions[3 * row] : &(*targets)[3 * (row - masses.size())];
    return {own[0], own[1], own[2]};
  }
};

/// Checks the problem, and makes the choices that a run from the same particles would make for its first
/// forces, except that the softening is 0 unless one is given. Throws InputError that names the array at
/// fault.
WorkerConfiguration configure(const ForceProblem& problem, const Preferences& wanted,
                              const Hardware& hardware);

}  // namespace polyglow
