#pragma once

#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws the Edit tab: the items of the editor's scene, the chosen one's controls, and the scene's own
/// settings.
void draw_editor_panel(const ViewContext& context);

}  // namespace polyglow
