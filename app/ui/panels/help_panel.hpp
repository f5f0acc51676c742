#pragma once

#include "app/ui/window/interface.hpp"

namespace polyglow {

/// The mouse and the keys.
void draw_help_panel(const Interface& ui);

}  // namespace polyglow
