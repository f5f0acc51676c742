#pragma once

#include "app/ui/window/interface.hpp"

namespace polyglow {

/// Draws the list of what the mouse and the keys do.
void draw_help_panel(const Interface& ui);

}  // namespace polyglow
