// What is drawn over the picture. `picture` is the picture's area, in the window's coordinates.
#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

void draw_legend(const ViewContext& context, Area picture);
/// Draws a ring about the picked particle, and a box with its values.
void draw_picked(const ViewContext& context, Area picture);
void draw_help(const ViewContext& context, Area room);

}  // namespace polyglow
