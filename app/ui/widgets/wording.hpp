// Figures as the panels and captions give them.
#pragma once

#include <string>

#include "app/engine/live/live_run.hpp"
#include "app/io/reports/number_words.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// "3.41 steps/s · 12.3 G interactions/s", or particles/s for the tree.
std::string rates(const LiveStatus& status);
/// The particle count and the rates, with what direct summation would need to keep up with the tree.
std::string headline(const LiveStatus& status);
/// The solver, with the error that it achieves.
std::string method(const LiveStatus& status);
/// "2 workers on NVIDIA H200 (shared)", for each device in use.
std::string devices_in_use(const LiveStatus& status, std::span<const DeviceInfo> devices);
/// "disk 2", or with no groups "disk".
std::string component_name(std::size_t component, bool groups);
/// "0.25 Gyr", or the bare number.
std::string time_words(double time, const InputUnits& units);

}  // namespace polyglow
