#include "app/setup/wanted_physics.hpp"

#include <fmt/ranges.h>

#include "app/io/scene/physics_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"
#include "compute/settings/preferences.hpp"

namespace polyglow {

void set_force_parameter(std::optional<UserForce>& force, const ForceParameter& asked, bool may_add) {
  if (!force)
    throw InputError(fmt::format("{} is for the parameters of a force; add {}, or give a scene that has one",
                                 option_name("set"), option_name("force")));
  std::vector<std::string_view> names;
  for (ForceParameter& parameter : force->parameters) {
    names.emplace_back(parameter.name);
    if (parameter.name != asked.name) continue;
    parameter = {parameter.name, asked.value, std::min(parameter.low, asked.value),
                 std::max(parameter.high, asked.value)};
    return;
  }
  if (!may_add)
    throw InputError(
        fmt::format("{} names '{}', and the force has {}; correct it", option_name("set"), asked.name,
                    names.empty() ? "no parameters" : fmt::format("{}", fmt::join(names, ", "))));
  force->parameters.push_back(asked);
}

Preferences wanted_physics(const Options& options, const Preferences& input) {
  const Preferences& user = options.preferences;
  Preferences wanted = merged(user, input);
  std::optional<UserForce>& force = wanted.external_forces.force;
  if (!options.force.empty())
    force = {options.force, read_force_code(options.force),
             force ? force->parameters : std::vector<ForceParameter>()};
  // A force from the options accepts any parameter. A scene's force has only those that the scene lists.
  for (const ForceParameter& parameter : options.parameters)
    set_force_parameter(force, parameter, !options.force.empty());
  if (options.watch && (!force || force->file.empty()))
    throw InputError(fmt::format("{} is for the file of a force; add {}, or give a scene that names one",
                                 option_name("watch"), option_name("force")));
  if (user.block_steps == false && wanted.integrator && traits_of(*wanted.integrator).always_adaptive)
    throw InputError(fmt::format("{}'s steps are always its particles' own; add {}, or leave {} out",
                                 traits_of(*wanted.integrator).title, option_name("integrator", "leapfrog"),
                                 option_name("shared_steps")));
  return wanted;
}

void check_tolerance_is_used(const Options& options, const Parameters& parameters) {
  if (options.preferences.step_tolerance && !parameters.adaptive())
    throw InputError(fmt::format("{} is for adaptive steps; {} or {}", option_name("step_tolerance"),
                                 switch_on("block_steps"), option_name("integrator", "hermite")));
}

}  // namespace polyglow
