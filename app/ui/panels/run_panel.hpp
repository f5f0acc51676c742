#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws what is above the tabs: the state of the run, and the controls of time, the view and the exposure.
void draw_run_panel(const ViewContext& context);

}  // namespace polyglow
