// Which values of the settings are allowed, alone and together.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Something that is asked for, and that a solver cannot do.
struct SolverConflict {
  std::string_view key;  ///< It is the key of the setting that asks for it.
  std::string reason;
  /// Refers to a value of that setting that the solver can work with. It is empty if none is worth
  /// suggesting.
  std::string alternative{};
};

/// Returns the first reason why the solver cannot do what is wanted. It ignores `wanted.solver`.
std::optional<SolverConflict> solver_conflict(SolverKind solver, const Preferences& wanted);

/// Whether the solver could run with the other values of these parameters.
bool solver_suits(SolverKind solver, const Parameters& parameters);

/// Throws InputError for a value that is out of range, or for values that do not go together.
void check_parameters(const Parameters& parameters);

}  // namespace polyglow
