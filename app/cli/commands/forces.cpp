#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/summary.hpp"
#include "app/cli/startup/fault_reporting.hpp"
#include "app/cli/startup/setup.hpp"
#include "app/io/formats/snapshot_output.hpp"
#include "app/io/formats/table/csv.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {

void forces_command(const Options& options, Cluster& cluster) {
  if (options.output.empty()) throw InputError("the forces need a file; add --output forces.csv");
  if (SnapshotOutput(options.output, {}).format() != "csv")
    throw InputError("the forces are a CSV; end the name in .csv");
  Options still = options;
  still.only_forces = true;
  Setup setup = set_up(still, cluster);
  with_fault_reporting(options, setup.devices, cluster, [&](const FaultPolicy& fault_policy) {
    Simulation simulation(std::move(setup.input), setup.parameters, setup.devices, setup.plan, std::nullopt,
                          cluster, fault_policy);
    simulation.measure();
    if (const auto capture = simulation.capture())
      write_forces_csv(options.output, capture->snapshot(true, true));
    const Outcome outcome{.totals = simulation.measure(), .force_error = simulation.force_error()};
    // The table itself may be going to standard output.
    if (options.json) {
      print_summary(simulation, outcome, true);
    } else {
      warn_of_force_error(simulation, outcome);
    }
  });
}

}  // namespace polyglow
