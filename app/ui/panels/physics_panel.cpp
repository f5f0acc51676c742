#include "app/ui/panels/physics_panel.hpp"

#include <fmt/format.h>

#include <set>

#include "app/ui/panels/external_forces_panel.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

struct Plot {
  const char* name;
  const char* tooltip;
  double HistoryPoint::*value;
  ImU32 ink;
};

constexpr std::array plots{
    Plot{"Energy error", "The change since the start, as a part of the first energy",
         &HistoryPoint::energy_error, IM_COL32(104, 168, 255, 255)},
    Plot{"Momentum error", "The change since the start, as a part of the total mass times a typical speed",
         &HistoryPoint::momentum_error, IM_COL32(96, 208, 160, 255)},
    Plot{"Virial ratio", "2K/|W|, which is 1 in equilibrium", &HistoryPoint::virial_ratio,
         IM_COL32(245, 184, 92, 255)},
    Plot{"Step time", "Without the drawing between steps", &HistoryPoint::step_seconds,
         IM_COL32(200, 150, 255, 255)}};

std::string value_words(const Plot& plot, double value) {
  return plot.value == &HistoryPoint::step_seconds ? duration(value) : fmt::format("{:.3g}", value);
}

void draw_plot(const ViewContext& context, const Plot& plot, std::span<const HistoryPoint> points) {
  const float em = context.ui.em();
  figure_at(plot.name, points.empty() ? "" : value_words(plot, points.back().*plot.value), 8 * em);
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
  list.AddPolyline(line.data(), static_cast<int>(line.size()), plot.ink, 0, em / 11);
  for (const auto& [value, down] : {std::pair{least + span, 0.1F * em}, {least, size.y - 1.05F * em}})
    list.AddText(nullptr, 0.85F * em, {low.x + 0.3F * em, low.y + down},
                 ImGui::GetColorU32(ImGuiCol_TextDisabled), value_words(plot, value).c_str());
  if (!ImGui::IsItemHovered()) return;
  const auto nearest = std::ranges::min_element(
      line, {}, [](ImVec2 place) { return std::abs(place.x - ImGui::GetMousePos().x); });
  const HistoryPoint& point = points[static_cast<std::size_t>(nearest - line.begin())];
  list.AddCircleFilled(*nearest, em / 5, plot.ink);
  tooltip(fmt::format("{} at time {}\n{}", value_words(plot, point.*plot.value),
                      time_words(point.time, context.showing.units), plot.tooltip));
}

template <typename Value>
void choose(Interface& ui, const Row& row, Value& value, std::span<const std::string_view> names) {
  auto place = static_cast<std::size_t>(value);
  combo(ui, row, place, names);
  value = static_cast<Value>(place);
}

void draw_basics(Interface& ui, Parameters& wanted) {
  number_field(ui, {"dt", "Time step", "In the input's units; with block steps, the longest. Press Enter"},
               wanted.time_step);
  if (number_field(ui,
                   {"softening", "Softening",
                    "Plummer-equivalent, in the input's units, for all particles. It may be 0"},
                   wanted.softening)) {
    wanted.automatic.softening = false;
    wanted.own_softenings = false;
    wanted.type_softenings = {};
  }
  number_field(ui, {"G", "G", "The gravitational constant in the input's units: 6.674e-11 in SI"},
               wanted.gravitational_constant);
  constexpr std::array<std::string_view, 2> solvers{"direct", "tree"};
  choose(ui, {"solver", "Solver", "Every pair exactly, or the fast tree"}, wanted.solver, solvers);
  ImGui::BeginDisabled(wanted.solver != SolverKind::tree);
  number_field(
      ui,
      {"accuracy", "Accuracy", "The tree's relative force error for 99% of the particles, from 1e-5 to 0.1"},
      wanted.accuracy);
  ImGui::EndDisabled();
}

void draw_steps(const ViewContext& context, Parameters& wanted) {
  Interface& ui = context.ui;
  choose(ui, {"precision", "Precision", "Double needs the direct solver"}, wanted.precision, precision_names);
  choose(ui,
         {"integrator", "Integrator",
          "Hermite is of fourth order, for close encounters, and needs the direct solver"},
         wanted.integrator, integrator_names);
  ImGui::BeginDisabled(wanted.integrator == IntegratorKind::hermite);
  if (bool blocks = wanted.adaptive();
      check_box(ui, {"block steps", "Block steps", "Each particle halves the time step as often as it needs"},
                blocks))
    wanted.block_steps = blocks;
  ImGui::EndDisabled();
  ImGui::BeginDisabled(!wanted.adaptive());
  number_field(ui, {"step tolerance", "Tolerance", "Smaller gives shorter steps"}, wanted.step_tolerance);
  ImGui::EndDisabled();
  if (ImGui::Button("Choose automatically")) context.run.choose_automatically();
  ui.name_control("choose automatically",
                  "Leave the solver, the integrator, the steps and the precision to Polyglow");
}

void draw_softenings(const ViewContext& context, Parameters& wanted) {
  Interface& ui = context.ui;
  choose(ui, {"kernel", "Kernel", "The spline is Newtonian beyond 2.8 softenings"}, wanted.kernel,
         kernel_names);
  check_box(ui,
            {"own softenings", "The input's own softenings",
             "Each particle has that of its file or component, if any"},
            wanted.own_softenings);
  if (!context.ticket) return;
  const std::vector<ComponentSummary>& census = context.ticket->moment->palette->census;
  std::set<std::size_t> types;
  for (std::size_t component = 0; component < census.size(); ++component) {
    if (census[component].count > 0) types.insert(component % type_count);
  }
  for (const std::size_t type : types) {
    const std::string name(type_names.at(type));
    double length = wanted.type_softenings.at(type).value_or(wanted.softening);
    if (number_field(ui, {"softening " + name, ("Of " + name).c_str(), "The softening of this type"}, length))
      wanted.type_softenings.at(type) = length;
  }
}

void draw_parameters(const ViewContext& context) {
  Interface& ui = context.ui;
  Parameters wanted = context.status.parameters;
  const auto unfolded = [&](const char* title, const char* name, const char* tooltip) {
    const bool open = ImGui::CollapsingHeader(title);
    ui.name_control(name, tooltip);
    return open;
  };
  draw_user_force(context);
  section("Parameters");
  draw_basics(ui, wanted);
  if (unfolded("Integrator and precision", "fold steps", "How the steps are taken"))
    draw_steps(context, wanted);
  if (unfolded("Softening", "fold softening", "Its kernel, and that of each type"))
    draw_softenings(context, wanted);
  if (unfolded("Fields and obstacles", "fold surroundings", "What else acts on the particles"))
    draw_external_forces(context, wanted);
  const std::vector<std::string> choices = choice_lines(context.status.parameters);
  if (!choices.empty()) section("Chosen");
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
  section("Against time");
  const auto& history = context.status.history;
  for (const Plot& plot : plots)
    draw_plot(context, plot, history ? std::span(history->points()) : std::span<const HistoryPoint>());
}

}  // namespace polyglow
