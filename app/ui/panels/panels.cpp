#include "app/ui/panels/panels.hpp"

#include "app/ui/editor/editor_panel.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/panels/look_panel.hpp"
#include "app/ui/panels/menu_bar.hpp"
#include "app/ui/panels/physics_panel.hpp"
#include "app/ui/panels/run_panel.hpp"
#include "app/ui/widgets/message_box.hpp"
#include "app/ui/widgets/overlays.hpp"
#include "app/ui/widgets/video_guides.hpp"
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
  const bool editing = tab_ == Tab::edit && context.choices.panels_shown && !benchmark_.shown() &&
                       !context.frame_capture.recording();
  if (!std::exchange(context.choices.editing, editing) && editing) context.editor.enter(context);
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
    editing ? context.editor.draw_picture(context, room) : draw_overlays(context, picture);
  }
  if (!editing) selector_.draw(context, picture);
  draw_messages(context, room);
  if (context.choices.help) draw_help(context, room);
  if (dialog_.shown()) dialog_.draw(context, room);
}

void Panels::draw_overlays(const ViewContext& context, Area picture) const {
  if (!context.frame) return;
  draw_legend(context, picture);
  draw_picked(context, picture);
  if (context.frame_capture.busy()) return;
  if (context.choices.frame_guide) draw_frame_guide(picture);
  if (tab_ == Tab::record) draw_camera_path({context.frame->view.camera, picture}, context.choices.path);
}

void Panels::draw_tabs(const ViewContext& context) {
  struct Page {
    const char* label;
    const char* tooltip;
    std::function<void()> draw;
  };
  // They are in the order of Tab.
  std::vector<Page> tabs{
      {"GPUs", "The devices at work, and benchmarks", [&] { gpus_.draw(context); }},
      {"Look", "Colours, light and components", [&] { draw_look_panel(context, fields_); }},
      {"Physics", "Parameters and plots", [&] { draw_physics_panel(context); }},
      {"Scenes", "Built-in scenes, recent files and kept work",
       [&] {
         if (scenes_.draw(context)) tab_ = Tab::edit;
       }},
      {"Edit", "Build or change the scene",
       [&] {
         if (context.choices.editing) draw_editor_panel(context);
       }},
      {"Explore", "Selections, tags, labels and profiles", [&] { explore_.draw(context); }},
      {"Record", "Stills, camera paths and videos", [&] { record_.draw(context); }}};
  if (context.input_info.box_side > 0)
    tabs.push_back({"Box", "The power spectrum and the haloes", [&] { box_.draw(context); }});
  if (static_cast<std::size_t>(tab_) >= tabs.size()) tab_ = Tab::gpus;
  const float em = context.ui.em();
  ImGui::Dummy({0, 0});
  const float height = 1.7F * em;
  float widths = 0;
  for (const Page& page : tabs) widths += text_width(page.label) + em / 2;
  const float stretch = room_across() / widths;
  fill_box(cursor_place() + glm::vec2(0, height - 1), {room_across(), 1}, colours::field);
  for (std::size_t tab = 0; tab < tabs.size(); ++tab) {
    if (tab > 0) ImGui::SameLine(0, 0);
    const glm::vec2 corner = cursor_place();
    const char* label = tabs.at(tab).label;
    const float width = stretch * (text_width(label) + em / 2);
    if (clickable_area(context.ui, "tab " + lower_case(label), {width, height}, tabs.at(tab).tooltip))
      tab_ = static_cast<Tab>(tab);
    const bool chosen = tab_ == static_cast<Tab>(tab);
    text_at(corner + glm::vec2(std::max(width - text_width(label), 0.0F) / 2, 0.3F * em), label,
            chosen || ImGui::IsItemHovered() ? colours::text : colours::faint, width);
    if (chosen) fill_box(corner + glm::vec2(0, height - em / 8), {width, em / 8}, colours::blue);
  }
  const Page& page = tabs.at(static_cast<std::size_t>(tab_));
  // The tab scrolls by itself if it has room. Otherwise it scrolls with the whole panel.
  const bool own_scrolling = ImGui::GetWindowHeight() - ImGui::GetCursorPosY() > 14 * em;
  if (own_scrolling) ImGui::BeginChild(page.label, {0, 0}, false, ImGuiWindowFlags_NoNav);
  ImGui::Dummy({0, 0});
  page.draw();
  tab_scrolls_ = ImGui::GetScrollMaxY() > 0;
  if (own_scrolling) ImGui::EndChild();
  shows_monitor_ = tab_ == Tab::gpus;
  awaits_box_ = tab_ == Tab::box && !box_.idle(context.status);
}

}  // namespace polyglow
