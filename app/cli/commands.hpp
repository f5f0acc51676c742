// Each command throws InputError for bad usage or input, and anything else for other failures.
#pragma once

#include "app/cli/options.hpp"

namespace polyglow {

void window_command(const Options& options);
void run_command(const Options& options);
void forces_command(const Options& options);
void devices_command(const Options& options);

/// Parses the arguments, and carries out the command or prints the help.
void execute(int argc, const char* const* argv);

}  // namespace polyglow
