#pragma once

#include "compute/comm/cluster.hpp"

namespace polyglow {

/// Parses the arguments, and runs the command or prints the help. Every rank calls it. It throws InputError
/// for bad usage or input, and another exception for any other failure. Their messages are ready to print.
void execute(int argc, const char* const* argv, Cluster& cluster);

}  // namespace polyglow
