#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws the run's settings, whose edits take effect at once, and the plots of its errors against time.
void draw_physics_panel(const ViewContext& context);

}  // namespace polyglow
