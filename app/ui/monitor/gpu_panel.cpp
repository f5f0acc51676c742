#include "app/ui/monitor/gpu_panel.hpp"

#include <fmt/format.h>

#include "app/io/text/number_format.hpp"
#include "app/ui/monitor/monitor_charts.hpp"
#include "app/ui/widgets/widgets.hpp"

namespace polyglow {

void GpuPanel::draw(const ViewContext& context) {
  const LiveStatus& status = context.status;
  std::vector<int> running(cards_.size());
  for (const std::size_t device : status.plan.devices) ++running[device];
  if (running != running_) wanted_ = running_ = running;
  monitor_.poll_sensors();

  // The devices in use start unfolded if all of them have room for that.
  const auto in_use = static_cast<float>(monitor_.state().devices.size());
  const float spare =
      ImGui::GetWindowHeight() / context.ui.em() - 2.25F * static_cast<float>(cards_.size()) - 10;
  ImGui::BeginDisabled(status.deploying || context.frame_capture.recording());
  // A benchmark would not use devices that are only ticked, so Apply takes the place of its buttons.
  if (wanted_ != running_ || (status.deploying && status.landmarks)) {
    draw_apply(context);
  } else {
    context.action_button("quick benchmark", nullptr, ButtonKind::primary);
    ImGui::SameLine();
    context.action_button("full benchmark");
    ImGui::SameLine();
    context.action_button("benchmark results", "Results");
  }
  if (!status.notice.empty()) warning_text("Nothing was changed: " + status.notice);
  draw_steps(context, spare > 6);
  draw_devices(context, spare > 11 * in_use + (in_use > 1 ? 4 : 0));
  ImGui::EndDisabled();
}

void GpuPanel::draw_steps(const ViewContext& context, bool has_room) const {
  Interface& ui = context.ui;
  const LiveStatus& status = context.status;
  const MonitorState& state = monitor_.state();
  const std::string span = state.timeline.empty() ? "" : "Last " + duration(state.timeline_seconds);
  if (has_room) section("The last steps");
  const auto workers = static_cast<float>(std::max<std::size_t>(status.workers.size(), 1));
  draw_timeline(ui, state, status, std::min(workers, has_room ? 4.0F : 2.0F) * ui.em());
  const glm::vec2 end = cursor_place() + glm::vec2(room_across(), 0);
  const bool wide = room_across() > 22 * ui.em();
  draw_occupation_key(ui, std::nullopt);
  if (wide) {
    const FontScope minor = ui.use_font(Font::minor);
    text_before(end, span, colours::faint);
  }

  // The sentence has a fixed room, so that the controls below do not move when it changes.
  const FontScope font = ui.use_font(has_room ? Font::ordinary : Font::minor);
  const float bottom = ImGui::GetCursorPosY() + (has_room || !wide ? 3.0F : 2.0F) * ImGui::GetFontSize() +
                       ImGui::GetStyle().ItemSpacing.y;
  text(!state.bottleneck.empty() ? state.bottleneck
       : status.paused           ? "Resume the run to see what limits its speed."
                                 : "");
  ImGui::SetCursorPosY(std::max(ImGui::GetCursorPosY(), bottom));
}

void GpuPanel::draw_devices(const ViewContext& context, bool has_room) {
  const LiveStatus& status = context.status;
  const auto& loads = monitor_.state().devices;
  if (has_room) section("Devices");
  for (std::size_t device = 0; device < cards_.size(); ++device)
    cards_[device].draw(context, loads.contains(device) ? &loads.at(device) : nullptr, wanted_[device],
                        has_room);
  if (status.workers.size() > 1) {
    check_box(context.ui, {"colour", "Colour by worker", "Show which worker owns each particle (C)"},
              context.choices.colour_by_worker);
    ImGui::SameLine();
    ShareSliders::draw_balancing(context);
  }
}

void GpuPanel::draw_apply(const ViewContext& context) {
  WorkerPlan plan = context.status.plan;
  plan.devices.clear();
  plan.shares.clear();
  for (std::size_t device = 0; device < wanted_.size(); ++device)
    plan.devices.insert(plan.devices.end(), static_cast<std::size_t>(wanted_[device]), device);
  ImGui::BeginDisabled(plan.devices.empty());
  if (context.ui.button("apply", "Apply", "Move the running simulation to these workers, and remember them",
                        ButtonKind::primary)) {
    context.run.deploy(plan);
    context.choices.applied_devices = plan.devices;
  }
  ImGui::EndDisabled();
  ImGui::SameLine();
  if (context.status.deploying) {
    text("Starting the workers…");
  } else if (plan.devices.empty()) {
    warning_text("Choose at least one device.");
  } else {
    if (context.ui.button("undo devices", "Undo", "Keep the workers that are running")) wanted_ = running_;
    ImGui::SameLine();
    faint_text("The run keeps its state.");
  }
}

}  // namespace polyglow
