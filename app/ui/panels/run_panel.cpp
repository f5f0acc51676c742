#include "app/ui/panels/run_panel.hpp"

#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

void draw_energy(const LiveStatus& status) {
  const bool measured = status.totals && status.initial_totals;
  std::optional<double> error =
      measured && status.parameters.external_forces.conservative() && status.initial_totals->energy() != 0
          ? std::optional(std::abs(status.totals->energy() / status.initial_totals->energy() - 1))
          : std::nullopt;
  if (status.parameters.box.periodic()) error = status.box_energy_error;
  ImGui::PushStyleColor(ImGuiCol_Text, error > 0.01 ? colours::amber : colours::text);
  labelled_value("Energy", measured ? energy_text(status.totals->energy(), error) : "not measured yet");
  ImGui::PopStyleColor();
}

}  // namespace

void draw_run_panel(const ViewContext& context) {
  const LiveStatus& status = context.status;
  context.ui.heading(context.input_info.name);
  if (!status.overflow.empty()) warning_text("Paused at the last sound step: " + status.overflow + ".");
  for (const ErrorWarning& warning : status.warnings)
    warning_text("The result is wrong: " + warning.words + ".");
  if (!status.force_compile_error.empty())
    warning_text(status.force_compile_error + "\nThe last good version runs on.");
  for (const std::string& incident : context.incidents) warning_text("A worker was lost: " + incident + ".");
  for (const std::string& note : context.input_info.notes) faint_text("Note: " + note);
  labelled_value("Particles", grouped(status.landmarks ? status.count : context.input_info.count));
  if (status.playing) return;
  labelled_value("Gravity", status.landmarks ? solver_text(status) : "starting");
  draw_energy(status);
}

}  // namespace polyglow
