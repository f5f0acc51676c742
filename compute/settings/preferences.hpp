// Combining what the user, a scene and a checkpoint ask for.
#pragma once

#include "compute/model/parameters.hpp"

namespace polyglow {

/// Returns the parameters that were given, and leaves unset those that the program chose.
Preferences preferences_for(const Parameters& parameters);

/// Sets each parameter that `wanted` has a value for, and replaces all of the external forces.
void adopt(const Preferences& wanted, Parameters& parameters);

/// Returns the user's preferences, with the input's wherever the user has none. It drops those of the input
/// that the user's rule out or make meaningless. If the user gives any fields, they replace all of the
/// input's, and the same holds for the obstacles, the nozzle and the force.
Preferences merged(const Preferences& user, Preferences input);

/// Returns what a user asks for by editing a copy of a run's `old` parameters. The run may have changed its
/// parameters to `now` in the meantime.
Preferences preferences_after_edit(const Parameters& old, const Parameters& edited, const Parameters& now);

}  // namespace polyglow
