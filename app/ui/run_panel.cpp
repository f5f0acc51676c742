#include "app/ui/run_panel.hpp"

#include <fmt/core.h>

#include "app/ui/wording.hpp"

namespace polyglow {
namespace {

std::string energy_text(const LiveStatus& status) {
  if (!status.totals || !status.initial_totals) return "not measured yet";
  const double first = status.initial_totals->energy();
  const double last = status.totals->energy();
  if (first == 0 || first == last) return fmt::format("{:.6g}", last);
  return fmt::format("{:.6g}, changed by {:+.1e}", last, (last - first) / std::abs(first));
}

}  // namespace

void RunPanel::draw(const PanelContext& context, const ViewerReport& report) {
  const LiveStatus& status = context.status;
  context.ui.heading(report.name.c_str());
  if (!report.opening.empty()) faint_text("Opening " + report.opening + "...");
  if (!report.opening_failure.empty()) warning_text(report.opening_failure);
  if (!status.overflow.empty()) warning_text("Paused at an earlier step, because " + status.overflow + ".");
  for (const std::string& incident : report.incidents) warning_text("A worker was lost: " + incident + ".");
  for (const std::string& note : report.notes) faint_text("Note: " + note);
  figure("Particles", grouped(status.count));
  figure("Time", fmt::format("{:.5g}, step {}{}", status.time, grouped(status.step),
                             status.paused ? ", paused" : ""));
  figure("Speed", rates(status));
  figure("Gravity", method(status));
  figure("Energy", energy_text(status));

  ImGui::Spacing();
  context.action_button("pause", status.paused ? "Resume" : "Pause");
  for (const char* name : {"step", "reset", "frame", "quit"}) {
    ImGui::SameLine();
    context.action_button(name);
  }

  const float column = 7.6F * context.ui.em();
  bool changed = ImGui::Checkbox("Limit speed", &limited_);
  context.ui.name_control("limit", "Slow a fast run down to watch it");
  ImGui::SameLine(column);
  ImGui::SetNextItemWidth(-1);
  if (ImGui::SliderFloat("##limit", &rate_limit_, 1, 1000, "%.0f steps/s",
                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp)) {
    changed = limited_ = true;
  }
  if (changed) context.run.limit_rate(limited_ ? rate_limit_ : std::numeric_limits<double>::infinity());

  ImGui::AlignTextToFramePadding();
  text("Exposure");
  ImGui::SameLine(column);
  ImGui::SetNextItemWidth(-1);
  ImGui::SliderFloat("##exposure", &context.choices.stops, -4, 4, "automatic %+.1f stops",
                     ImGuiSliderFlags_AlwaysClamp);
  context.ui.name_control("exposure");
}

}  // namespace polyglow
