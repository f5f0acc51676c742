#include "app/ui/widgets/overlays.hpp"

#include <fmt/format.h>

#include "app/io/text/fields.hpp"
#include "app/ui/panels/help_panel.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {
namespace {

ImVec2 round_to_pixel(glm::vec2 place) {
  return {std::round(place.x), std::round(place.y)};
}

void draw_values(const Reading& reading, const InputUnits& units) {
  const auto scalar = [&](double value, Colouring quantity) {
    const DisplayUnit unit = display_unit(units, quantity);
    return format_quantity(value * unit.factor, unit.name);
  };
  const auto vector = [&](glm::dvec3 value, Dimension dimension) {
    const DisplayUnit unit = display_unit(units, dimension);
    value *= unit.factor;
    return fmt::format("{}, {}, {}", short_number(value.x), short_number(value.y),
                       format_quantity(value.z, unit.name));
  };
  const Particle& particle = reading.particle;
  labelled_value("Component", component_name(particle.component.index(), true));
  labelled_value("Mass", scalar(particle.mass, Colouring::mass));
  labelled_value("Position", vector(particle.position, Dimension::length));
  labelled_value("Velocity", vector(particle.velocity, Dimension::velocity));
  labelled_value("Speed", scalar(glm::length(particle.velocity), Colouring::speed));
  labelled_value("Density", scalar(reading.density, Colouring::density));
}

}  // namespace

void draw_legend(const ViewContext& context, Area picture) {
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  for (const LegendItem& mark :
       legend_items(legend_facts(*context.frame, context.input_info.units), picture.size, context.ui.em())) {
    const ImU32 colour = ImGui::ColorConvertFloat4ToU32({mark.ink.r, mark.ink.g, mark.ink.b, 1});
    const glm::vec2 corner = glm::vec2(picture.corner) + mark.corner -
                             glm::vec2(mark.alignment * ImGui::CalcTextSize(mark.words.c_str()).x, 0);
    list.AddRectFilled(round_to_pixel(corner), round_to_pixel(corner + mark.size), colour);
    list.AddText(round_to_pixel(corner + 1.0F), IM_COL32_BLACK, mark.words.c_str());
    list.AddText(round_to_pixel(corner), colour, mark.words.c_str());
  }
}

void draw_picked(const ViewContext& context, Area picture) {
  const std::optional<Reading>& picked = context.frame->info->watched;
  if (!picked) return;
  const View& view = context.frame->view;
  const float em = context.ui.em();
  if (const auto place = view.camera.place_of(
          view.camera.nearest_image(picked->place_after(view.lead), context.input_info.box_side))) {
    const glm::dvec2 centre =
        picture.corner + picture.size / 2.0 + *place * glm::dvec2(1, -1) * picture.size.y;
    if (picture.contains(centre))
      ImGui::GetBackgroundDrawList()->AddCircle(round_to_pixel(centre), 0.6F * em,
                                                IM_COL32(120, 255, 190, 230), 32, em / 10);
  }
  ImGui::SetNextWindowPos(round_to_pixel(picture.corner + glm::dvec2(picture.size.x - em, em)),
                          ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({std::min(20 * em, static_cast<float>(picture.size.x) - 2 * em), 0});
  ImGui::SetNextWindowBgAlpha(0.85F);
  context.ui.begin_window("picked");
  text("Particle " + id_text(picked->particle.id, false));
  draw_values(*picked, context.input_info.units);
  check_box(context.ui, {"follow", "Follow", "Keep the camera on it (G)"}, context.choices.following);
  ImGui::SameLine();
  if (context.ui.button("unpick", "Close", "Let it go (Esc)"))
    context.choices.commands.push_back(UserCommand::dismiss);
  context.ui.end_window();
}

void draw_help(const ViewContext& context, Area room) {
  const Area place = centred_in(room, glm::dvec2(50, 26) * double{context.ui.em()});
  ImGui::SetNextWindowFocus();
  context.ui.begin_window("help", place);
  draw_help_panel(context.ui);
  ImGui::Spacing();
  if (context.ui.button("close help", "Close", "Or press Esc")) context.choices.help = false;
  context.ui.end_window();
}

}  // namespace polyglow
