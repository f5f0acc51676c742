#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws what is above the tabs: the input's name, any warnings, and the state of the run.
void draw_run_panel(const ViewContext& context);

}  // namespace polyglow
