#pragma once

#include "app/setup/input.hpp"
#include "compute/model/run/series_times.hpp"

namespace polyglow {

/// When a run ends and when it stops for snapshots, in the input's unit of time.
struct RunSchedule {
  std::optional<double> until{};
  SeriesTimes series{};
};

/// Returns the units if that value of G suits them, or if none is given.
std::optional<PhysicalUnits> units_under(const std::optional<PhysicalUnits>& units,
                                         std::optional<double> gravitational_constant);
/// Returns the units of a run from that input. It has no physical ones if it is given another G than theirs.
InputUnits units_of_run(const Options& options, const OpenedInput& input);

/// Takes each time from the options or, where they leave it open, from the scene. Throws InputError for a
/// unit that the input cannot convert.
RunSchedule schedule_of(const Options& options, const OpenedInput& input);

}  // namespace polyglow
