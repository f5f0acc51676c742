// The commands. Each throws InputError for bad usage or input, and any other exception for another failure.
#pragma once

#include <array>

#include "app/cli/options/option_table.hpp"
#include "compute/comm/cluster.hpp"

namespace polyglow {

void window_command(const Options& options, Cluster& cluster);
void run_command(const Options& options, Cluster& cluster);
void record_command(const Options& options, Cluster& cluster);
void forces_command(const Options& options, Cluster& cluster);
void analyse_command(const Options& options, Cluster& cluster);
void info_command(const Options& options, Cluster& cluster);
void convert_command(const Options& options, Cluster& cluster);
void devices_command(const Options& options, Cluster& cluster);
void doctor_command(const Options& options, Cluster& cluster);
void bench_command(const Options& options, Cluster& cluster);

struct CliCommand {
  const char* name;
  CommandSet bit;
  const char* help;
  void (*run)(const Options&, Cluster&);
};

/// The program runs this if it is given no subcommand.
inline constexpr CliCommand default_command{
    "window", for_window, "Simulate gravitating particles on every GPU, and show them in a window",
    window_command};

inline constexpr std::array subcommands{
    CliCommand{"run", for_run, "Simulate with no window", run_command},
    CliCommand{"record", for_record, "Make a video, or numbered pictures, with no window", record_command},
    CliCommand{"forces", for_forces, "Evaluate the forces once, and write id,ax,ay,az,potential",
               forces_command},
    CliCommand{"analyse", for_analyse,
               "Measure each component, its radial profiles, and the orbits of a few bodies",
               analyse_command},
    CliCommand{"info", for_info, "Describe a snapshot, its components and what a run would choose",
               info_command},
    CliCommand{"convert", for_convert, "Write a snapshot in another format", convert_command},
    CliCommand{"devices", for_devices, "List the OpenCL devices with their indices", devices_command},
    CliCommand{"doctor", for_doctor, "Try every device and buffer path, and say how to fix what fails",
               doctor_command},
    CliCommand{"bench", for_bench, "Run fixed, checked cases, with a screenshot for each", bench_command}};

}  // namespace polyglow
