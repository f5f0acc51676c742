#include "compute/settings/preferences.hpp"

#include "compute/settings/setting_table.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

/// Unsets the input's solver, precision and softenings where the user's choices restrict or replace them.
void drop_overruled(const Preferences& user, Preferences& input) {
  for (std::size_t kind = 0; kind < solver_traits.size(); ++kind) {
    if (solver_conflict(static_cast<SolverKind>(kind), user)) input.solver.reset();
  }
  if (user.solver && !traits_of(*user.solver).double_precision) input.precision.reset();
  if (user.softening) {
    input.own_softenings.reset();
    input.type_softenings.reset();
    input.softening_redshift.reset();
  }
}

/// A time step and a tolerance suit one scheme of steps, so the input's are unset if the scheme changes.
void drop_other_schemes_steps(const Preferences& user, Preferences& input) {
  const IntegratorKind usual = Parameters().integrator;
  const IntegratorKind before = input.integrator.value_or(usual);
  const bool ruled_out = user.solver && solver_conflict(*user.solver, {.integrator = before});
  const IntegratorKind after = user.integrator.value_or(ruled_out ? usual : before);
  const bool was_adaptive = traits_of(before).always_adaptive || input.block_steps == true;
  const bool is_adaptive =
      traits_of(after).always_adaptive || user.block_steps.value_or(input.block_steps == true);
  if (after != before) {
    input.integrator = after;
    input.step_tolerance.reset();
  }
  if (was_adaptive && !is_adaptive) input.time_step.reset();
}

/// A scene's text has no samples, so its sampled fields take those of the input's, in turn.
std::vector<ExternalField> with_grids(std::vector<ExternalField> fields, std::vector<ExternalField> inputs) {
  std::erase_if(inputs, [](const ExternalField& field) { return !field.grid; });
  auto next = inputs.begin();
  for (ExternalField& field : fields) {
    if (field.model == FieldModel::sampled && !field.grid && next != inputs.end())
      field.grid = (next++)->grid;
  }
  return fields;
}

}  // namespace

Preferences preferences_for(const Parameters& parameters) {
  Preferences wanted{.external_forces = parameters.external_forces};
  for (const Setting& setting : setting_table()) {
    if (!setting.member.is_automatic(parameters))
      setting.member.set_wanted(wanted, setting.member.get(parameters));
  }
  // Asking for a tolerance would ask for block steps.
  if (!parameters.adaptive()) wanted.step_tolerance.reset();
  return wanted;
}

void adopt(const Preferences& wanted, Parameters& parameters) {
  for (const Setting& setting : setting_table()) {
    if (const auto value = setting.member.get_wanted(wanted)) setting.member.set(parameters, *value);
  }
  parameters.external_forces = wanted.external_forces;
}

Preferences merged(const Preferences& user, Preferences input) {
  drop_overruled(user, input);
  drop_other_schemes_steps(user, input);
  for (const Setting& setting : setting_table()) {
    if (const auto value = setting.member.get_wanted(user)) setting.member.set_wanted(input, *value);
  }
  const auto& [fields, obstacles, nozzle, force] = user.external_forces;
  if (!fields.empty()) input.external_forces.fields = with_grids(fields, input.external_forces.fields);
  if (!obstacles.empty()) input.external_forces.obstacles = obstacles;
  if (nozzle) input.external_forces.nozzle = nozzle;
  if (force) input.external_forces.force = force;
  return input;
}

Preferences preferences_after_edit(const Parameters& old, const Parameters& edited, const Parameters& now) {
  Preferences edits;
  for (const Setting& setting : setting_table()) {
    const SettingMember& member = setting.member;
    if (member.get(edited) != member.get(old) || member.is_automatic(edited) != member.is_automatic(old))
      member.set_wanted(edits, member.get(edited));
  }
  Preferences wanted = merged(edits, preferences_for(now));
  wanted.external_forces = edited.external_forces;
  return wanted;
}

}  // namespace polyglow
