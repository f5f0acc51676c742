// The options for softenings and surroundings. The setters are those of the option table.
#pragma once

#include "app/setup/options.hpp"

namespace polyglow {

void set_softening(Options& options, std::string_view text);
void add_field(Options& options, std::string_view text);
void add_obstacle(Options& options, std::string_view text);
void set_parameters(Options& options, std::string_view text);

}  // namespace polyglow
