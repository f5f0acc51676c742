#include "app/ui/help_panel.hpp"

#include "app/ui/actions.hpp"

namespace polyglow {

void draw_help_panel(const Interface& ui) {
  ui.heading("Controls");
  faint_text("Drag to orbit, right-drag to pan, scroll to zoom.");
  for (const Action& action : actions()) figure(action.key_name, action.help);
}

}  // namespace polyglow
