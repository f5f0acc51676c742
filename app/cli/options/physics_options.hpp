#pragma once

#include <vector>

#include "app/cli/options/option_table.hpp"
#include "compute/settings/setting.hpp"

namespace polyglow {

/// Returns the options that one row of the table of settings gives. A row may give none, one or two.
std::vector<Option> options_for(const Setting& setting);

/// Returns the options of every setting, and then those of the external forces.
std::vector<Option> physics_options();

}  // namespace polyglow
