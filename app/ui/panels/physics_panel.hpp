#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The parameters of the run, which change at once, and the plots.
void draw_physics_panel(const ViewContext& context);

}  // namespace polyglow
