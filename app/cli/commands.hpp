// Each command throws InputError for bad usage or input, and anything else for other failures.
#pragma once

#include "app/setup/options.hpp"
#include "compute/comm/cluster.hpp"

namespace polyglow {

void window_command(const Options& options, Cluster& cluster);
void run_command(const Options& options, Cluster& cluster);
void record_command(const Options& options, Cluster& cluster);
void forces_command(const Options& options, Cluster& cluster);
void info_command(const Options& options, Cluster& cluster);
void convert_command(const Options& options, Cluster& cluster);
void devices_command(const Options& options, Cluster& cluster);
void doctor_command(const Options& options, Cluster& cluster);
void bench_command(const Options& options, Cluster& cluster);

/// Parses the arguments, and carries out the command or prints the help.
void execute(int argc, const char* const* argv, Cluster& cluster);

}  // namespace polyglow
