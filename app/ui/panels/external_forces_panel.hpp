#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// The sliders of the user's force, if there is one. They act at once.
void draw_user_force(const ViewContext& context);

/// Fields, obstacles and the nozzle, to change, add or remove.
void draw_external_forces(const ViewContext& context, Parameters& wanted);

}  // namespace polyglow
