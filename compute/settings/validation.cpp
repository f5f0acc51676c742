#include "compute/settings/validation.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

void check_setting(const Setting& setting, const SettingValue& value) {
  // The default time step is out of range, since it stands for one that is still to be chosen.
  if (setting.accepts(value) || value == setting.default_value()) return;
  std::string noun(setting.keyword);
  std::ranges::replace(noun, '_', ' ');
  throw InputError(fmt::format("the {} must be {}{}{}", noun,
                               setting.choices.empty() ? setting.range.words() : "one of its choices",
                               setting.advice.empty() ? "" : "; ", setting.advice));
}

/// Returns the values that solver_conflict() looks at.
Preferences demands_on_solver(const Parameters& parameters) {
  return {.precision = parameters.precision,
          .integrator = parameters.integrator,
          .self_gravity = parameters.self_gravity};
}

void check_periodic(const Parameters& parameters) {
  if (!parameters.external_forces.empty() || !parameters.self_gravity)
    throw InputError(
        "a periodic box moves under its own gravity alone; leave out the fields, obstacles and forces, and "
        "keep "
        "the self-gravity, or " +
        switch_on("isolated"));
  if (traits_of(parameters.integrator).jerks)
    throw InputError("a periodic box needs leapfrog; use " + option_name("integrator", "leapfrog"));
}

}  // namespace

std::optional<SolverConflict> solver_conflict(SolverKind solver, const Preferences& wanted) {
  const SolverTraits& traits = traits_of(solver);
  if (wanted.precision == Precision::fp64 && !traits.double_precision) {
    return SolverConflict{"precision", fmt::format("the {} solver works in single precision", traits.name),
                          option_name("precision", "single")};
  }
  if (wanted.integrator && traits_of(*wanted.integrator).jerks && !traits.jerks) {
    return SolverConflict{"integrator",
                          fmt::format("the {} integrator needs jerks, which the {} does not give",
                                      traits_of(*wanted.integrator).title, traits.name),
                          option_name("integrator", "leapfrog")};
  }
  if (wanted.self_gravity == false && traits.needs_self_gravity) {
    return SolverConflict{"self_gravity",
                          fmt::format("with no self-gravity, the {} has nothing to do", traits.name)};
  }
  return std::nullopt;
}

bool solver_suits(SolverKind solver, const Parameters& parameters) {
  return !solver_conflict(solver, demands_on_solver(parameters));
}

void check_parameters(const Parameters& parameters) {
  for (const Setting& setting : setting_table()) check_setting(setting, setting.member.get(parameters));
  if (const auto conflict = solver_conflict(parameters.solver, demands_on_solver(parameters))) {
    throw InputError(fmt::format("{}; use {}{}{}", conflict->reason, option_name("solver", "direct"),
                                 conflict->alternative.empty() ? "" : " or ", conflict->alternative));
  }
  if (parameters.external_forces.nozzle && !traits_of(parameters.integrator).nozzle)
    throw InputError("a nozzle needs leapfrog; use " + option_name("integrator", "leapfrog"));
  check_external_forces(parameters.external_forces);
  if (parameters.box.periodic()) check_periodic(parameters);
}

}  // namespace polyglow
