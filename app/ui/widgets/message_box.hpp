#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws what is in progress, and what went wrong, at the foot of the picture's `room`.
void draw_messages(const ViewContext& context, Area room);

}  // namespace polyglow
