#pragma once

#include "app/setup/options.hpp"

namespace polyglow {

/// What the options ask for, and then what the input does. It reads the file of --force.
Preferences wanted_physics(const Options& options, const Preferences& input);

/// Sets one parameter, and widens its slider to reach the value.
void turn_knob(std::optional<OwnForce>& force, const Knob& asked, bool may_add);

}  // namespace polyglow
