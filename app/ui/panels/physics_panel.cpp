#include "app/ui/panels/physics_panel.hpp"

#include <fmt/format.h>

#include <set>

#include "app/ui/panels/external_forces_panel.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/settings/automatic/choice.hpp"
#include "compute/settings/setting_table.hpp"
#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

struct Plot {
  const char* name;
  const char* tooltip;
  double HistoryPoint::*value;
  ImU32 colour;
};

constexpr std::array plots{
    Plot{"Energy error",
         "The change since the start, as a percentage of the first energy. In a box, it is the failure of "
         "the Layzer-Irvine equation",
         &HistoryPoint::energy_error, colours::blue},
    Plot{"Momentum error",
         "The change since the start, as a percentage of the total mass times a typical speed",
         &HistoryPoint::momentum_error, colours::green},
    Plot{"Virial ratio", "2K/|W|, which is 1 in equilibrium", &HistoryPoint::virial_ratio, colours::amber},
    Plot{"Step time", "The time of one step, without the drawing between steps", &HistoryPoint::step_seconds,
         IM_COL32(200, 150, 255, 255)}};

std::string value_words(const Plot& plot, double value) {
  if (plot.value == &HistoryPoint::step_seconds) return duration(value);
  return plot.value == &HistoryPoint::virial_ratio ? fmt::format("{:.3g}", value) : percent_text(value);
}

void draw_plot(const ViewContext& context, const Plot& plot, std::span<const HistoryPoint> points) {
  const float em = context.ui.em();
  labelled_value_at(plot.name, points.empty() ? "" : value_words(plot, points.back().*plot.value), 8 * em);
  const ImVec2 low = ImGui::GetCursorScreenPos();
  const ImVec2 size(std::max(ImGui::GetContentRegionAvail().x, em), 3.5F * em);
  ImGui::InvisibleButton(plot.name, size);
  context.ui.name_control(plot.name);
  ImDrawList& list = *ImGui::GetWindowDrawList();
  list.AddRectFilled(low, ImGui::GetItemRectMax(), ImGui::GetColorU32(ImGuiCol_FrameBg, 0.55F), em / 4);
  if (points.size() < 2) return;

  const auto [lowest, highest] = std::ranges::minmax(points, {}, plot.value);
  const double least = plot.value == &HistoryPoint::step_seconds ? 0 : lowest.*plot.value;
  const double span = highest.*plot.value - least;
  const float left = 4.2F * em;
  std::vector<ImVec2> line;
  for (const HistoryPoint& point : points) {
    const double across = (point.time - points.front().time) / (points.back().time - points.front().time);
    const double up = span > 0 ? (point.*plot.value - least) / span : 0.5;
    line.emplace_back(low.x + left + static_cast<float>(across) * (size.x - left - em / 2),
                      low.y + size.y * static_cast<float>(0.86 - 0.72 * up));
  }
  list.AddPolyline(line.data(), static_cast<int>(line.size()), plot.colour, 0, em / 11);
  for (const auto& [value, down] : {std::pair{least + span, 0.1F * em}, {least, size.y - 1.05F * em}})
    list.AddText(nullptr, 0.85F * em, {low.x + 0.3F * em, low.y + down},
                 ImGui::GetColorU32(ImGuiCol_TextDisabled), value_words(plot, value).c_str());
  if (!ImGui::IsItemHovered()) return;
  const auto nearest = std::ranges::min_element(
      line, {}, [](ImVec2 place) { return std::abs(place.x - ImGui::GetMousePos().x); });
  const HistoryPoint& point = points[static_cast<std::size_t>(nearest - line.begin())];
  list.AddCircleFilled(*nearest, em / 5, plot.colour);
  tooltip(fmt::format("{} at {}{}\n{}", value_words(plot, point.*plot.value),
                      context.input_info.units.cosmology ? "" : "time ",
                      time_text(point.time, context.input_info.units), plot.tooltip));
}

/// Draws a field for each type of particle that the system has. A type with no value shows `common`.
bool draw_by_type(const ViewContext& context, const Row& row, double common, TypeSoftenings& numbers) {
  if (!context.frame) return false;
  const std::vector<ComponentSummary>& census = context.frame->info->palette->summaries;
  std::set<std::size_t> types;
  for (std::size_t component = 0; component < census.size(); ++component) {
    if (census[component].count > 0) types.insert(component % type_count);
  }
  bool changed = false;
  for (const std::size_t type : types) {
    const std::string name(type_names.at(type));
    double number = numbers.at(type).value_or(common);
    if (!number_field(context.ui, {row.name + " " + name, ("Type: " + name).c_str(), row.tooltip}, number))
      continue;
    numbers.at(type) = number;
    changed = true;
  }
  return changed;
}

/// Draws the control that suits the setting's type, and returns whether the user changed `value`.
bool draw_control(const ViewContext& context, const Setting& setting, const Parameters& parameters,
                  SettingValue& value) {
  std::string name(setting.control.name.empty() ? setting.key : setting.control.name);
  std::ranges::replace(name, '_', ' ');
  std::string help = spell_for_window(setting.help);
  if (setting.type() == SettingType::number)
    help += fmt::format(". Type a number that is {}, and press Enter", setting.range.words());
  const Row row{name, setting.control.label, help.c_str()};
  if (auto* number = std::get_if<double>(&value)) return number_field(context.ui, row, *number);
  if (auto* flag = std::get_if<bool>(&value)) return check_box(context.ui, row, *flag);
  if (auto* choice = std::get_if<ChoiceIndex>(&value))
    return combo(context.ui, row, choice->index, setting.choices);
  return draw_by_type(context, row, parameters.softening, std::get<TypeSoftenings>(value));
}

/// Draws the rows of the table of settings that belong in one section, and applies any edit to `wanted`.
void draw_settings(const ViewContext& context, SettingControl::Section part, Parameters& wanted) {
  // An integrator that always has block steps shows them as on.
  Parameters shown = wanted;
  shown.block_steps = wanted.adaptive();
  for (const Setting& setting : setting_table()) {
    if (setting.control.section != part) continue;
    SettingValue value = setting.member.get(shown);
    ImGui::BeginDisabled(!setting.applies(shown));
    const bool changed = draw_control(context, setting, shown, value);
    ImGui::EndDisabled();
    if (!changed) continue;
    setting.member.set(wanted, value);
    if (setting.key != "softening") continue;
    // A softening that is typed in is for all particles.
    wanted.automatic.softening = false;
    wanted.own_softenings = false;
    wanted.type_softenings = {};
  }
}

void draw_parameters(const ViewContext& context) {
  Interface& ui = context.ui;
  Parameters wanted = context.status.parameters;
  draw_user_force(context);
  section("Parameters");
  using Section = SettingControl::Section;
  draw_settings(context, Section::basics, wanted);
  if (fold(ui, {"fold steps", "Integrator and precision", "How the steps are taken"})) {
    draw_settings(context, Section::steps, wanted);
    if (ui.button("choose automatically", "Choose automatically",
                  "Leave the solver, the integrator, the steps and the precision to Polyglow"))
      context.run.choose_automatically();
  }
  if (fold(ui, {"fold softening", "Softening", "The softening kernel, and the softening of each type"}))
    draw_settings(context, Section::softening, wanted);
  if (fold(ui, {"fold external forces", "Fields and obstacles", "What else acts on the particles"})) {
    draw_settings(context, Section::external_forces, wanted);
    draw_external_forces(context, wanted);
  }
  if (context.status.rewind.undoable > 0) context.action_button("undo", "Undo the last change");
  const std::vector<std::string> choices = choice_lines(context.status.parameters);
  if (!choices.empty()) section("Chosen automatically");
  for (const std::string& line : choices) faint_text(line);
  if (wanted == context.status.parameters) return;
  context.run.retune(context.status.parameters, wanted);
}

}  // namespace

void draw_physics_panel(const ViewContext& context) {
  if (context.plays())
    return faint_text("These snapshots are played, and not simulated. Open one of them to run it.");
  ImGui::BeginDisabled(context.status.deploying || context.frame_capture.recording());
  draw_parameters(context);
  ImGui::EndDisabled();
  section("History of the run");
  const auto& history = context.status.history;
  for (const Plot& plot : plots) {
    // The expansion does not conserve the peculiar momentum.
    if (plot.value == &HistoryPoint::momentum_error && context.status.parameters.box.comoving()) continue;
    draw_plot(context, plot, history ? std::span(history->points()) : std::span<const HistoryPoint>());
  }
}

}  // namespace polyglow
