// What commands print about a simulation.
#pragma once

#include "app/engine/simulation.hpp"
#include "app/ui/window/viewer_report.hpp"

namespace polyglow {

struct Outcome {
  std::optional<Totals> totals;  ///< At the end, if measured.
  double seconds_per_step = 0;
  std::optional<double> force_error{};
};

/// To standard error, if the tree missed its accuracy.
void warn_of_force_error(const Simulation& simulation, const Outcome& outcome);
/// To standard output, as JSON or for people, after any warning. Collective: the leader prints.
void print_summary(const Simulation& simulation, const Outcome& outcome, bool json);

std::string viewer_json(const ViewerReport& report);
std::string devices_json(std::span<const DeviceInfo> devices);

}  // namespace polyglow
