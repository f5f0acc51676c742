#include "app/ui/widgets/overlays.hpp"

#include <fmt/format.h>

#include "app/engine/frames/labels.hpp"
#include "app/ui/panels/help_panel.hpp"
#include "app/ui/widgets/picture_space.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {
namespace {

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
  labelled_value("Mass", scalar(particle.mass, Colouring::mass));
  labelled_value("Position", vector(particle.position, Dimension::length));
  labelled_value("Velocity", vector(particle.velocity, Dimension::velocity));
  labelled_value("Speed", scalar(glm::length(particle.velocity), Colouring::speed));
  labelled_value("Density", scalar(reading.density, Colouring::density));
}

void draw_elements(const BodyOrbit& orbit, const std::string& primary, const InputUnits& units) {
  const Orbit& own = orbit.elements;
  const DisplayUnit length = display_unit(units, Dimension::length);
  section(("Orbit about " + primary).c_str());
  const auto row = [](const char* label, const std::string& value) {
    labelled_value_at(label, value, 8 * ImGui::GetFontSize());
  };
  row("Semi-major axis", format_quantity(own.semi_major_axis * length.factor, length.name));
  row("Eccentricity", short_number(own.eccentricity));
  row("Pericentre",
      format_quantity(own.semi_major_axis * (1 - own.eccentricity) * length.factor, length.name));
  row("Inclination", fmt::format("{:.2f}°", own.inclination));
  row("Node, periapsis", fmt::format("{:.1f}°, {:.1f}°", own.node, own.periapsis));
  if (own.eccentricity < 1) row("Period", time_text(orbit.period, units));
}

void draw_ellipse(const PictureSpace& space, const WatchedOrbit& watched) {
  Orbit orbit = watched.orbit.elements;
  if (!(orbit.eccentricity < 1)) return;
  std::vector<glm::dvec3> points;
  for (int degrees = 0; degrees <= 360; degrees += 2) {
    // Even steps of the eccentric anomaly keep the pericentre round.
    orbit.longitude = orbit.periapsis + degrees -
                      glm::degrees(orbit.eccentricity * std::sin(glm::radians(static_cast<double>(degrees))));
    points.push_back(watched.primary.particle.position + place_on(orbit, 1).position);
  }
  space.draw_path(points, IM_COL32(120, 255, 190, 110), 1);
}

}  // namespace

void draw_legend(const ViewContext& context, Area picture) {
  const LegendInfo facts = legend_facts(*context.frame, context.input_info.units);
  const auto items = context.choices.legend
                         ? legend_items(facts, picture.size, context.ui.em())
                         : annotation_items(facts.annotations, picture.size, context.ui.em());
  draw_items(*ImGui::GetBackgroundDrawList(), picture.corner, items);
}

void draw_picked(const ViewContext& context, Area picture) {
  const std::optional<Reading>& picked = context.frame->info->watched;
  if (!picked) return;
  const View& view = context.frame->view;
  const float em = context.ui.em();
  const PictureSpace space{view.camera, picture};
  const FrameInfo& info = *context.frame->info;
  const auto centre =
      space.pixel_of(view.camera.nearest_image(picked->place_after(view.lead), context.input_info.box_side));
  if (centre && picture.contains(*centre))
    ImGui::GetBackgroundDrawList()->AddCircle({centre->x, centre->y}, 0.6F * em, IM_COL32(120, 255, 190, 230),
                                              32, em / 10);
  if (info.orbit) draw_ellipse(space, *info.orbit);
  const glm::vec2 corner = glm::round(picture.corner + glm::dvec2(picture.size.x - em, em));
  ImGui::SetNextWindowPos({corner.x, corner.y}, ImGuiCond_Always, {1, 0});
  ImGui::SetNextWindowSize({std::min(20 * em, static_cast<float>(picture.size.x) - 2 * em), 0});
  ImGui::SetNextWindowBgAlpha(0.85F);
  context.ui.begin_window("picked");
  const ViewSettings& named = context.input_info.view_settings;
  const std::string title = particle_title(picked->particle, named, *info.palette);
  text(title);
  if (const std::string component = component_title(picked->particle.component.index(), named, *info.palette);
      component != title)
    labelled_value("Component", component);
  draw_values(*picked, context.input_info.units);
  if (info.orbit)
    draw_elements(info.orbit->orbit, particle_title(info.orbit->primary.particle, named, *info.palette),
                  context.input_info.units);
  check_box(context.ui, {"follow", "Follow", "Keep the camera on it (G)"}, context.choices.following);
  ImGui::SameLine();
  if (context.ui.button("unpick", "Close", "Let it go (Esc)"))
    context.choices.commands.push_back(UserCommand::dismiss);
  context.ui.end_window();
}

void draw_help(const ViewContext& context, Area room) {
  const Area place = centred_in(room, glm::dvec2(50, 28) * double{context.ui.em()});
  ImGui::SetNextWindowFocus();
  context.ui.begin_window("help", place);
  draw_help_panel(context.ui);
  ImGui::Spacing();
  if (context.ui.button("close help", "Close", "Or press Esc")) context.choices.help = false;
  context.ui.end_window();
}

}  // namespace polyglow
