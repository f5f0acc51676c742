#include "app/ui/panels/panels.hpp"

#include <fmt/format.h>

#include "app/ui/panels/look_panel.hpp"
#include "app/ui/panels/physics_panel.hpp"
#include "app/ui/widgets/overlays.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

/// A bar with a button beside it. Returns whether that was pressed.
bool bar_with_button(Interface& ui, double fraction, const std::string& words, const char* name,
                     const char* label, const char* tooltip) {
  progress_bar(fraction, words, -4.4F * ui.em());
  ImGui::SameLine();
  return ui.button(name, label, tooltip, -FLT_MIN);
}

/// What is going on, and what went wrong, over the foot of the picture. Returns whether an opening is
/// cancelled.
bool draw_messages(const ViewContext& context, const ViewerReport& report, BackgroundTasks& tasks,
                   Area room) {
  Interface& ui = context.ui;
  const FrameCapture& frame_capture = context.frame_capture;
  const bool told = !report.opening_failure.empty() || !tasks.trouble().empty() || !tasks.news().empty();
  if (report.opening.empty() && !frame_capture.recording() && !told && context.ticket) return false;
  ImGui::SetNextWindowPos(
      {static_cast<float>(room.corner.x + room.size.x / 2), static_cast<float>(room.size.y) - 4.4F * ui.em()},
      ImGuiCond_Always, {0.5F, 1});
  ImGui::SetNextWindowSize({std::min(30 * ui.em(), static_cast<float>(room.size.x)), 0});
  ui.begin_window("messages", {}, ImGuiWindowFlags_NoFocusOnAppearing);
  bool cancelled = false;
  if (!report.opening.empty()) {
    cancelled = bar_with_button(ui, report.opening_progress, "Opening " + report.opening, "cancel opening",
                                "Cancel", "The present run goes on");
  } else if (!context.ticket) {
    progress_bar(-1, "Starting the workers");
  }
  if (frame_capture.recording()) {
    const double done =
        static_cast<double>(frame_capture.frames_done()) / static_cast<double>(frame_capture.frames());
    const std::string left =
        done > 0 ? fmt::format(", {:.0f} s left", frame_capture.seconds() * (1 / done - 1)) : "";
    if (bar_with_button(
            ui, done,
            fmt::format("Frame {} of {}{}", frame_capture.frames_done() + 1, frame_capture.frames(), left),
            "stop recording", "Stop", "The frames so far are kept"))
      context.frame_capture.stop();
  }
  for (const std::string& trouble : {report.opening_failure, tasks.trouble()}) {
    if (!trouble.empty()) warning_text(trouble);
  }
  if (!tasks.news().empty()) text(tasks.news());
  if ((!report.opening_failure.empty() || !tasks.trouble().empty()) &&
      ui.button("dismiss", "OK", "Or press Esc"))
    context.choices.wishes.push_back(UserCommand::dismiss);
  ui.end_window();
  return cancelled;
}

}  // namespace

void Panels::begin(const Showing& showing) {
  run_ = RunPanel(showing.steps_per_second, showing.units);
  timeline_ = {};
  record.stop_preview();
}

Area Panels::picture_room(const ViewContext& context, glm::dvec2 window) {
  if (!context.choices.panels_shown) return {{0, 0}, window};
  const double left = std::round(std::min(24.0 * context.ui.em(), 0.6 * window.x));
  const double bottom =
      context.plays() ? std::round(std::min<double>(TimelineBar::height(context.ui), window.y / 2)) : 0;
  return {{left, 0}, window - glm::dvec2(left, bottom)};
}

Panels::Outcome Panels::draw(const ViewContext& context, const ViewerReport& report, BackgroundTasks& tasks,
                             Area picture) {
  Interface& ui = context.ui;
  const glm::dvec2 window(ImGui::GetIO().DisplaySize.x, ImGui::GetIO().DisplaySize.y);
  const Area room = picture_room(context, window);
  if (context.choices.panels_shown) {
    ImGui::PushStyleVar(ImGuiStyleVar_WindowRounding, 0);
    ImGui::PushStyleVar(ImGuiStyleVar_WindowBorderSize, 0);
    ui.begin_window("panels", Area{{0, 0}, {room.corner.x, window.y}},
                    ImGuiWindowFlags_NoBringToFrontOnFocus);
    run_.draw(context, report);
    draw_tabs(context);
    ui.end_window();
    if (context.plays())
      timeline_.draw(context, {{room.corner.x, room.size.y}, {room.size.x, window.y - room.size.y}});
    ImGui::PopStyleVar(2);
    if (context.ticket && context.choices.legend) draw_legend(context, picture);
    if (context.ticket) draw_picked(context, picture);
  }
  Outcome outcome{.saving = {}, .cancel_opening = draw_messages(context, report, tasks, room)};
  if (context.choices.help) draw_help(context, room);
  if (dialog.shown()) outcome.saving = dialog.draw(context, room);
  return outcome;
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
  tab("Record", "Stills, camera paths and videos", [&] { record.draw(context); });
  ImGui::EndTabBar();
}

void Panels::draw_gpu_tab(const ViewContext& context) {
  ImGui::BeginDisabled(context.frame_capture.recording());
  gpus_.draw(context, [&] {
    section("Benchmarks");
    bench.draw(context);
    context.action_button("screenshot");
  });
  ImGui::EndDisabled();
}

}  // namespace polyglow
