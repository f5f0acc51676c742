// What commands print about a simulation.
#pragma once

#include "app/engine/simulation.hpp"
#include "app/ui/viewer_report.hpp"

namespace polyglow {

struct Outcome {
  std::optional<Totals> totals;  ///< At the end, if measured.
  double seconds_per_step = 0;
};

/// To standard output, as JSON or for people.
void print_summary(const Simulation& simulation, const Outcome& outcome, bool json);

std::string viewer_json(const ViewerReport& report);
std::string devices_json(std::span<const DeviceInfo> devices);

}  // namespace polyglow
