// What is drawn over the picture. `picture` is where that is, in the window's coordinates.
#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

void draw_legend(const ViewContext& context, Area picture);
/// A ring about the picked particle, and a card with its values.
void draw_picked(const ViewContext& context, Area picture);
void draw_help(const ViewContext& context, Area room);

}  // namespace polyglow
