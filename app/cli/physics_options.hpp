// The options for softenings and surroundings. The setters are those of the option table.
#pragma once

#include "app/cli/options.hpp"

namespace polyglow {

void set_softening(Options& options, std::string_view text);
void add_field(Options& options, std::string_view text);
void add_obstacle(Options& options, std::string_view text);
void set_knobs(Options& options, std::string_view text);

/// What the options ask for, and then what the input does. It reads the file of --force.
Preferences wanted_physics(const Options& options, const Preferences& input);

}  // namespace polyglow
