// The GPU panel's charts. All of them give each occupation the same colour.
#pragma once

#include "app/ui/monitor/device_monitor.hpp"
#include "app/ui/window/interface.hpp"

namespace polyglow {

/// Draws how a device spent the last half minute, as stacked areas, in that rectangle of the screen.
void draw_history(const MonitorState::Device& device, glm::vec2 corner, glm::vec2 size);
/// Draws the key to the colours, with a percentage for each if there are `fractions`.
void draw_occupation_key(const Interface& ui, const std::optional<ByOccupation>& fractions);
/// Draws a row for each worker, with what it did during the last steps.
void draw_timeline(Interface& ui, const MonitorState& state, const LiveStatus& status, float height);

}  // namespace polyglow
