#include "app/setup/wanted_physics.hpp"

#include <fmt/ranges.h>

#include "app/io/scene/physics_tables.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void set_force_parameter(std::optional<UserForce>& force, const ForceParameter& asked, bool may_add) {
  if (!force)
    throw InputError("--set is for the parameters of a force; add --force, or give a scene that has one");
  std::vector<std::string_view> names;
  for (ForceParameter& knob : force->parameters) {
    names.emplace_back(knob.name);
    if (knob.name != asked.name) continue;
    knob = {knob.name, asked.value, std::min(knob.low, asked.value), std::max(knob.high, asked.value)};
    return;
  }
  if (!may_add)
    throw InputError(
        fmt::format("--set names '{}', and the force has {}; correct it", asked.name,
                    names.empty() ? "no parameters" : fmt::format("{}", fmt::join(names, ", "))));
  force->parameters.push_back(asked);
}

Preferences wanted_physics(const Options& options, const Preferences& input) {
  Preferences user = options.preferences;
  user.softening = options.softening;
  Preferences wanted = merged(user, input);
  std::optional<UserForce>& force = wanted.external_forces.force;
  if (!options.force.empty())
    force = {options.force, read_force_code(options.force),
             force ? force->parameters : std::vector<ForceParameter>()};
  // A force from the command line takes any parameter. Another has those of its scene.
  for (const ForceParameter& knob : options.parameters)
    set_force_parameter(force, knob, !options.force.empty());
  if (options.watch && (!force || force->file.empty()))
    throw InputError("--watch is for the file of a force; add --force, or give a scene that names one");
  if (user.block_steps == false && wanted.integrator == IntegratorKind::hermite)
    throw InputError(
        "Hermite's steps are always its particles' own; add --integrator leapfrog, or leave --shared-steps "
        "out");
  return wanted;
}

void check_tolerance_is_used(const Options& options, const Parameters& parameters) {
  if (options.preferences.step_tolerance && !parameters.adaptive())
    throw InputError("--step-tolerance is for adaptive steps; add --block-steps or --integrator hermite");
}

}  // namespace polyglow
