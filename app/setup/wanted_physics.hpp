#pragma once

#include "app/setup/options.hpp"

namespace polyglow {

/// Merges what the options ask for over what the input does. It reads the file of a force that the options
/// name.
Preferences wanted_physics(const Options& options, const Preferences& input);

/// Throws InputError if the options give a step tolerance to a run with shared steps.
void check_tolerance_is_used(const Options& options, const Parameters& parameters);

/// Sets one parameter, and widens its slider to reach the value. Unless `may_add` is set, it throws
/// InputError if the force has no parameter of that name.
void set_force_parameter(std::optional<UserForce>& force, const ForceParameter& asked, bool may_add);

}  // namespace polyglow
