#include "app/ui/panels/help_panel.hpp"

#include "app/ui/commands/actions.hpp"
#include "app/ui/widgets/text.hpp"

namespace polyglow {

void draw_help_panel(const Interface& ui) {
  std::vector<std::pair<const char*, const char*>> rows{{"Drag", "Orbit"},
                                                        {"Right-drag", "Pan; or drag with Shift"},
                                                        {"Scroll", "Zoom"},
                                                        {"Click", "Pick a particle, to read or follow it"},
                                                        {"Double-click", "Centre the view there"},
                                                        {"Drop files", "Open one, or play several"}};
  for (const Action& action : actions()) {
    if (action.key != no_key) rows.emplace_back(action.key_name, action.help);
  }
  ui.heading("Mouse and keys");
  const int columns = room_across() > 36 * ui.em() ? 2 : 1;
  if (!ImGui::BeginTable("controls", columns)) return;
  ImGui::TableNextColumn();
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (row == (rows.size() + 1) / 2) ImGui::TableNextColumn();
    labelled_value_at(rows[row].first, rows[row].second, 6.2F * ui.em());
  }
  ImGui::EndTable();
}

}  // namespace polyglow
