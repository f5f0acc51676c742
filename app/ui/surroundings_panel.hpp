#pragma once

#include "app/ui/view_context.hpp"

namespace polyglow {

/// The sliders of the user's force, if there is one. They act at once.
void draw_own_force(const ViewContext& context);

/// Fields, obstacles and the nozzle, to change, add or remove.
void draw_surroundings(const ViewContext& context, Parameters& wanted);

}  // namespace polyglow
