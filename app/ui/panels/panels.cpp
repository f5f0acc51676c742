#include "app/ui/panels/panels.hpp"

#include "app/ui/panels/bench_panel.hpp"
#include "app/ui/panels/look_panel.hpp"
#include "app/ui/panels/physics_panel.hpp"
#include "app/ui/panels/run_panel.hpp"
#include "app/ui/widgets/message_box.hpp"
#include "app/ui/widgets/overlays.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {

Area picture_room(const ViewContext& context, glm::dvec2 window) {
  if (!context.choices.panels_shown) return {{0, 0}, window};
  const double left = std::round(std::min(24.0 * context.ui.em(), 0.6 * window.x));
  const double bottom =
      context.plays() ? std::round(std::min<double>(TimelineBar::height(context.ui), window.y / 2)) : 0;
  return {{left, 0}, window - glm::dvec2(left, bottom)};
}

void Panels::draw(const ViewContext& context, Area picture) {
  Interface& ui = context.ui;
  const glm::dvec2 window(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
  const Area room = picture_room(context, window);
  if (context.choices.panels_shown) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ui.begin_window("panels", Area{{0, 0}, {room.corner.x, window.y}},
                    ImGuiWindowFlags_NoBringToFrontOnFocus);
    draw_run_panel(context);
    draw_tabs(context);
    ui.end_window();
    if (context.plays())
      timeline_.draw(context, {{room.corner.x, room.size.y}, {room.size.x, window.y - room.size.y}});
    ImGui::PopStyleVar(2);
    if (context.frame && context.choices.legend) draw_legend(context, picture);
    if (context.frame) draw_picked(context, picture);
  }
  draw_messages(context, room);
  if (context.choices.help) draw_help(context, room);
  if (dialog_.shown()) dialog_.draw(context, room);
}

void Panels::draw_tabs(const ViewContext& context) {
  ImGui::Spacing();
  if (!ImGui::BeginTabBar("tabs")) return;
  const auto tab = [&](const char* label, const char* tooltip, const std::function<void()>& draw) {
    const bool open = ImGui::BeginTabItem(label);
    context.ui.name_control("tab " + lower_case(label), tooltip);
    if (!open) return;
    const float height = std::max(ImGui::GetContentRegionAvail().y, 10 * context.ui.em());
    ImGui::BeginChild("page", {0, height}, false, ImGuiWindowFlags_NoNav);
    draw();
    ImGui::EndChild();
    ImGui::EndTabItem();
  };
  tab("GPUs", "Devices, workers and benchmarks", [&] { draw_gpu_tab(context); });
  tab("Look", "Colours, light and components", [&] { draw_look_panel(context); });
  tab("Physics", "Parameters and plots", [&] { draw_physics_panel(context); });
  tab("Scenes", "Built-in scenes, recent files and kept work", [&] { scenes_.draw(context); });
  tab("Record", "Stills, camera paths and videos", [&] { record_.draw(context); });
  ImGui::EndTabBar();
}

void Panels::draw_gpu_tab(const ViewContext& context) {
  ImGui::BeginDisabled(context.frame_capture.recording());
  gpus_.draw(context, [&] {
    section("Benchmarks");
    draw_bench_panel(context, benchmark_);
    context.action_button("screenshot");
  });
  ImGui::EndDisabled();
}

}  // namespace polyglow
