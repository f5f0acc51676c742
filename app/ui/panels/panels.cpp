#include "app/ui/panels/panels.hpp"

#include "app/ui/panels/look_panel.hpp"
#include "app/ui/panels/menu_bar.hpp"
#include "app/ui/panels/physics_panel.hpp"
#include "app/ui/panels/run_panel.hpp"
#include "app/ui/widgets/message_box.hpp"
#include "app/ui/widgets/overlays.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace polyglow {

Area picture_room(const ViewContext& context, glm::dvec2 window) {
  if (!context.choices.panels_shown) return {{0, 0}, window};
  const glm::dvec2 corner = glm::round(
      glm::min({26.0 * context.ui.em(), menu_bar_height(context.ui)}, window * glm::dvec2(0.62, 0.25)));
  const double bottom = std::round(std::min<double>(TransportBar::height(context), window.y / 2));
  return {corner, window - corner - glm::dvec2(0, bottom)};
}

void Panels::draw(const ViewContext& context, Area picture) {
  Interface& ui = context.ui;
  const glm::dvec2 window(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
  shows_monitor_ = false;
  awaits_box_ = false;
  if (benchmark_.shown()) {
    benchmark_.draw(context, window);
    if (!benchmark_.running()) draw_messages(context, {{0, 0}, window});
    return;
  }
  const Area room = picture_room(context, window);
  if (context.choices.panels_shown) {
    // If the picture is narrow, the transport bar runs under the side panel too.
    const bool wide_bar = room.size.x < 32 * ui.em();
    const glm::dvec2 bar_corner(wide_bar ? 0 : room.corner.x, room.corner.y + room.size.y);
    ui.begin_panel("panels",
                   {{0, room.corner.y}, {room.corner.x, wide_bar ? room.size.y : window.y - room.corner.y}});
    draw_run_panel(context);
    draw_tabs(context);
    ui.end_window();
    transport_.draw(context, {bar_corner, window - bar_corner});
    draw_menu_bar(context, {{0, 0}, {window.x, room.corner.y}});
    if (context.frame && context.choices.legend) draw_legend(context, picture);
    if (context.frame) draw_picked(context, picture);
  }
  draw_messages(context, room);
  if (context.choices.help) draw_help(context, room);
  if (dialog_.shown()) dialog_.draw(context, room);
}

void Panels::draw_tabs(const ViewContext& context) {
  struct Tab {
    const char* label;
    const char* tooltip;
    std::function<void()> draw;
  };
  std::vector<Tab> tabs{
      {"GPUs", "The devices at work, and benchmarks", [&] { gpus_.draw(context); }},
      {"Look", "Colours, light and components", [&] { draw_look_panel(context); }},
      {"Physics", "Parameters and plots", [&] { draw_physics_panel(context); }},
      {"Scenes", "Built-in scenes, recent files and kept work", [&] { scenes_.draw(context); }},
      {"Record", "Stills, camera paths and videos", [&] { record_.draw(context); }}};
  const std::size_t box_tab = tabs.size();
  if (context.input_info.box_side > 0)
    tabs.push_back({"Box", "The power spectrum and the haloes", [&] { box_.draw(context); }});
  if (tab_ >= tabs.size()) tab_ = 0;
  const float em = context.ui.em();
  ImGui::Dummy({0, 0});
  const glm::vec2 size(room_across() / static_cast<float>(tabs.size()), 1.7F * em);
  fill_box(cursor_place() + glm::vec2(0, size.y - 1), {room_across(), 1}, colours::field);
  for (std::size_t tab = 0; tab < tabs.size(); ++tab) {
    if (tab > 0) ImGui::SameLine(0, 0);
    const glm::vec2 corner = cursor_place();
    const char* label = tabs.at(tab).label;
    if (clickable_area(context.ui, "tab " + lower_case(label), size, tabs.at(tab).tooltip)) tab_ = tab;
    text_at(corner + glm::vec2(std::max(size.x - text_width(label), 0.0F) / 2, 0.3F * em), label,
            tab == tab_ || ImGui::IsItemHovered() ? colours::text : colours::faint, size.x);
    if (tab == tab_) fill_box(corner + glm::vec2(0, size.y - em / 8), {size.x, em / 8}, colours::blue);
  }
  // The tab scrolls by itself if it has room. Otherwise it scrolls with the whole panel.
  const bool own_scrolling = ImGui::GetWindowHeight() - ImGui::GetCursorPosY() > 14 * em;
  if (own_scrolling) ImGui::BeginChild(tabs.at(tab_).label, {0, 0}, false, ImGuiWindowFlags_NoNav);
  ImGui::Dummy({0, 0});
  tabs.at(tab_).draw();
  tab_scrolls_ = ImGui::GetScrollMaxY() > 0;
  if (own_scrolling) ImGui::EndChild();
  shows_monitor_ = tab_ == 0;
  awaits_box_ = tab_ == box_tab && !box_.idle(context.status);
}

}  // namespace polyglow
