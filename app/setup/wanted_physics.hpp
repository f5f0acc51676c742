#pragma once

#include "app/setup/options.hpp"

namespace polyglow {

/// What the options ask for, and then what the input does. It reads the file of --force.
Preferences wanted_physics(const Options& options, const Preferences& input);

/// Throws InputError if the options give a step tolerance to a run with shared steps.
void check_tolerance_is_used(const Options& options, const Parameters& parameters);

/// Sets one parameter, and widens its slider to reach the value.
void set_force_parameter(std::optional<UserForce>& force, const ForceParameter& asked, bool may_add);

}  // namespace polyglow
