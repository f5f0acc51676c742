#include "app/ui/panels/menu_bar.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"

namespace polyglow {
namespace {

void menu_item(const ViewContext& context, std::string_view name, bool ticked = false,
               const char* label = nullptr) {
  const Action& action = action_named(name);
  const bool enabled = context.allows(action);
  if (ImGui::MenuItem(label != nullptr ? label : action.label, action.key_name, ticked, enabled))
    action.perform(context.run, context.status, context.choices);
  context.ui.name_control(action.name, action.help);
}

void draw_menu(const ViewContext& context, const char* label, void (*draw_items)(const ViewContext&)) {
  const bool open = ImGui::BeginMenu(label);
  if (open) {
    draw_items(context);
    ImGui::EndMenu();
  } else {
    context.ui.name_control("menu " + lower_case(label));
  }
}

void recent_items(const ViewContext& context) {
  ImGui::Dummy({16 * context.ui.em(), 0});
  int number = 0;
  for (const std::string& name : context.settings.recent) {
    if (list_item(context.ui, fmt::format("open recent {}", number++),
                  std::filesystem::path(name).filename().string(), false, name.c_str()))
      context.opening.request({{name}});
  }
}

void file_items(const ViewContext& context) {
  menu_item(context, "open");
  if (!context.settings.recent.empty()) draw_menu(context, "Open recent", recent_items);
  menu_item(context, "save");
  ImGui::Separator();
  menu_item(context, "still");
  menu_item(context, "screenshot");
  ImGui::Separator();
  menu_item(context, "quit");
}

void run_items(const ViewContext& context) {
  menu_item(context, "pause", false, context.status.paused ? "Resume" : nullptr);
  menu_item(context, "previous");
  menu_item(context, "next");
  if (!context.plays()) menu_item(context, "step");
  menu_item(context, "reset");
}

void edit_items(const ViewContext& context) {
  menu_item(context, "undo");
  menu_item(context, "redo");
  ImGui::Separator();
  menu_item(context, "box", context.choices.tool == DragTool::box, "Tag with a box");
  menu_item(context, "sphere", context.choices.tool == DragTool::sphere, "Tag with a sphere");
}

void view_items(const ViewContext& context) {
  const Choices& choices = context.choices;
  for (const std::string_view name : {"frame", "home", "face-on", "edge-on"}) menu_item(context, name);
  menu_item(context, "follow", choices.following);
  menu_item(context, "keyframe");
  ImGui::Separator();
  menu_item(context, "colouring");
  menu_item(context, "colour", choices.colour_by_worker);
  ImGui::Separator();
  menu_item(context, "legend", choices.legend);
  menu_item(context, "panels", choices.panels_shown);
  menu_item(context, "full screen");
}

void benchmark_items(const ViewContext& context) {
  for (const std::string_view name : {"quick benchmark", "full benchmark", "benchmark results"})
    menu_item(context, name);
}

void help_items(const ViewContext& context) {
  menu_item(context, "help");
  ImGui::TextDisabled("Polyglow " POLYGLOW_VERSION);
}

}  // namespace

void draw_menu_bar(const ViewContext& context, Area place) {
  const float em = context.ui.em();
  ImGui::PushStyleVar(ImGuiStyleVar_FramePadding,
                      {0.5F * em, (menu_bar_height(context.ui) - ImGui::GetFontSize()) / 2});
  ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {0.8F * em, 0.4F * em});
  context.ui.begin_panel("menus", place, ImGuiWindowFlags_MenuBar | ImGuiWindowFlags_NoScrollWithMouse);
  if (ImGui::BeginMenuBar()) {
    draw_menu(context, "File", file_items);
    draw_menu(context, "Edit", edit_items);
    draw_menu(context, "Run", run_items);
    draw_menu(context, "View", view_items);
    draw_menu(context, "Benchmark", benchmark_items);
    draw_menu(context, "Help", help_items);
    ImGui::EndMenuBar();
  }
  context.ui.end_window();
  ImGui::PopStyleVar(2);
}

}  // namespace polyglow
