#include "app/ui/panels/run_panel.hpp"

#include <fmt/format.h>

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

std::string energy_text(const LiveStatus& status) {
  if (!status.totals || !status.initial_totals) return "not measured yet";
  const double first = status.initial_totals->energy();
  const double last = status.totals->energy();
  if (first == 0 || first == last || !status.parameters.external_forces.conservative())
    return fmt::format("{:.6g}", last);
  return fmt::format("{:.6g}, changed by {:+.1e}", last, (last - first) / std::abs(first));
}

void draw_speed_limit(const ViewContext& context) {
  Choices& choices = context.choices;
  const float left = ImGui::GetCursorPosX();
  bool changed = check_box(context.ui, {"limit", "Limit speed", "Slow a fast run down to watch it"},
                           choices.speed_limited);
  ImGui::SameLine(left + label_column * context.ui.em());
  ImGui::SetNextItemWidth(-FLT_MIN);
  if (ImGui::SliderFloat("##limit", &choices.speed_limit, 1, 10000, "%.0f steps/s",
                         ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_AlwaysClamp))
    changed = choices.speed_limited = true;
  context.ui.name_control("speed limit", "The most steps in a second");
  if (changed)
    context.run.limit_rate(choices.speed_limited ? choices.speed_limit
                                                 : std::numeric_limits<double>::infinity());
}

}  // namespace

void draw_run_panel(const ViewContext& context) {
  const LiveStatus& status = context.status;
  const float width = (ImGui::GetContentRegionAvail().x - 4 * ImGui::GetStyle().ItemSpacing.x) / 5;
  const auto buttons = [&](std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
      if (name != *names.begin()) ImGui::SameLine();
      context.action_button(name, name == "pause" && status.paused ? "Resume" : nullptr, width);
    }
  };
  context.ui.heading(context.input_info.name.c_str());
  if (!status.overflow.empty()) warning_text("Paused at the last sound step: " + status.overflow + ".");
  for (const ErrorWarning& warning : status.warnings)
    warning_text("The result is wrong: " + warning.words + ".");
  if (!status.force_compile_error.empty())
    warning_text(status.force_compile_error + "\nThe last good version runs on.");
  for (const std::string& incident : context.incidents) warning_text("A worker was lost: " + incident + ".");
  for (const std::string& note : context.input_info.notes) faint_text("Note: " + note);
  labelled_value("Particles", grouped(status.count));
  labelled_value("Time", time_text(status.time, context.input_info.units) +
                             (status.playing ? "" : ", step " + grouped(status.step)) +
                             (status.paused ? ", paused" : ""));
  if (!status.playing) {
    labelled_value("Speed", rate_text(status));
    labelled_value("Gravity", solver_text(status));
    labelled_value("Energy", energy_text(status));
  }

  ImGui::Spacing();
  ImGui::BeginDisabled(context.frame_capture.recording());
  buttons({"pause", "step", "reset", "open", "save"});
  ImGui::EndDisabled();
  buttons({"frame", "face-on", "edge-on", "help", "quit"});
  ImGui::Spacing();
  if (!status.playing) draw_speed_limit(context);
  double stops = context.choices.stops;
  ImGui::BeginDisabled(context.choices.chosen_colouring() == Colouring::projected_density);
  if (slider(context.ui, {"exposure", "Exposure", "Added to the automatic exposure"}, stops, {-4, 4},
             "%+.1f stops"))
    context.choices.stops = static_cast<float>(stops);
  ImGui::EndDisabled();
}

}  // namespace polyglow
