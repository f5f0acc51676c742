#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws a slider for each parameter of the user's force, if there is one. They take effect at once.
void draw_user_force(const ViewContext& context);

/// Draws the controls that change, add and remove the fields, the obstacles and the nozzle of `wanted`.
void draw_external_forces(const ViewContext& context, Parameters& wanted);

}  // namespace polyglow
