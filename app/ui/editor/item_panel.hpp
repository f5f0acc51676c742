#pragma once

#include "app/ui/editor/scene_edits.hpp"
#include "app/ui/window/view_context.hpp"

namespace polyglow {

/// Draws the controls of one component, field or obstacle of the editor's scene.
void draw_item_panel(const ViewContext& context, SceneItem item);

}  // namespace polyglow
