#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Colours, light, the components, and the window's own look.
void draw_look_panel(const ViewContext& context);

}  // namespace polyglow
