// The run's numbers as text, for the panels and captions.
#pragma once

#include <string>

#include "app/engine/live/live_run.hpp"
#include "app/io/text/number_format.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// Returns, for example, "3.41 steps/s · 12.3 G interactions/s". For the tree it counts particles.
std::string rate_text(const LiveStatus& status);
/// Returns the particle count and the rates. For the tree, it adds the rate that direct summation would need
/// to keep up.
std::string headline(const LiveStatus& status);
/// Names the solver, with the force error that it achieves.
std::string solver_text(const LiveStatus& status);
/// Returns, for example, "Cold collapse" for "cold-collapse".
std::string as_label(std::string_view key);
/// Returns a fraction as a percentage with two digits: "470%" or "0.0012%".
std::string percent_text(double fraction);
/// Returns, for example, "-0.25, relative error 0.0012%".
std::string energy_text(double energy, std::optional<double> relative_error);
/// Returns a line for each worker that has particles, with its share and its device, and then one with their
/// drivers.
std::vector<std::string> worker_lines(const LiveStatus& status, std::span<const DeviceInfo> devices);
/// Returns, for example, "disk 2", or only "disk" if the system has no groups.
std::string component_name(std::size_t component, bool groups);
/// Returns, for example, "0.25 Gyr", or the bare number if the input has no units.
std::string time_text(double time, const InputUnits& units);

}  // namespace polyglow
