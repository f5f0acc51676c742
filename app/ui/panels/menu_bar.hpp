#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

inline float menu_bar_height(const Interface& ui) {
  return std::round(1.75F * ui.em());
}

/// Draws the menus along the top of the window.
void draw_menu_bar(const ViewContext& context, Area place);

}  // namespace polyglow
