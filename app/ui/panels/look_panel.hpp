#pragma once

#include "app/ui/explore/field_catalogue.hpp"

namespace polyglow {

/// Draws the Look tab: colours, light, the components, and the window's own appearance.
void draw_look_panel(const ViewContext& context, FieldCatalogue& fields);

}  // namespace polyglow
