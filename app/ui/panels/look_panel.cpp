#include "app/ui/panels/look_panel.hpp"

#include <fmt/format.h>

#include <glm/gtc/color_space.hpp>

#include "app/engine/frames/labels.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {
namespace {

void draw_colour_map(const ViewContext& context) {
  const Colouring colouring = context.choices.chosen_colouring();
  Look& look = context.choices.look;
  auto map = static_cast<std::size_t>(look.map_for(colouring));
  if (combo(context.ui, {"colour map", "Colour map", "Every map grows evenly in lightness"}, map,
            colour_map_names))
    look.map = static_cast<ColourMap>(map);
  const DisplayUnit unit = display_unit(context.input_info.units, colouring);
  const glm::dvec2 shown = look.range.value_or(glm::dvec2(0)) * unit.factor;
  std::array ends{shown.x, shown.y};
  const std::string tooltip =
      "The values at the ends of the colour bar" + (unit.name.empty() ? "" : ", in " + unit.name);
  if (number_fields(context.ui, {"range", "Colour range", tooltip.c_str()}, ends)) {
    // An end that passes the other pushes it along.
    if (ends[0] >= ends[1] && ends[0] != shown.x) ends[1] = ends[0] + std::abs(ends[0]);
    if (ends[0] >= ends[1]) ends[0] = ends[1] - std::abs(ends[1]) / 2;
    if (is_valid_range({ends[0], ends[1]}, colouring))
      look.range = glm::dvec2(ends[0], ends[1]) / unit.factor;
  }
  row_label(context.ui, "");
  if (context.ui.button("fit range", "Fit the range", "Fit it to the particles as they are now"))
    look.range.reset();
}

void draw_component(const ViewContext& context, std::size_t component, const ComponentSummary& census,
                    bool groups) {
  Interface& ui = context.ui;
  ComponentLook own = context.choices.look.of(component);
  const std::string name = component_name(component, groups);
  ImGui::PushID(name.c_str());
  bool shown = !own.hidden;
  bool changed = check_box(ui, {"show " + name, "", "Show or hide it"}, shown);
  own.hidden = !shown;
  ImGui::SameLine();
  if (glm::vec3 colour = own.tint == glm::dvec3(0) ? census.colour : glm::vec3(own.tint);
      colour_square(ui, {"tint " + name, "", "Its colour. Black is the usual one"}, colour)) {
    own.tint = colour;
    changed = true;
  }
  ImGui::SameLine();
  const float slider_start = 0.62F * (ImGui::GetCursorPosX() + room_across());
  const std::string title =
      component_title(component, context.input_info.view_settings, *context.frame->info->palette);
  const glm::vec2 start = cursor_place() + glm::vec2(0, ImGui::GetStyle().FramePadding.y);
  const float room = slider_start - ImGui::GetCursorPosX() - ui.em() / 2;
  text_at(start, title, colours::text, room);
  if (const std::string count = grouped(census.count); text_width(title + "  " + count) < room)
    text_before(start + glm::vec2(room, 0), count, colours::faint);
  ImGui::SetCursorPosX(slider_start);
  ImGui::SetNextItemWidth(-FLT_MIN);
  changed |= bare_slider(
      ui,
      {"light " + name, "",
       "Its brightness beside the others. Each stop doubles it, and dark matter needs about +7 to be seen"},
      own.stops, {-Look::most_component_stops, Look::most_component_stops}, "%+.1f stops");
  if (changed) context.choices.look.components[component] = own;
  ImGui::PopID();
}

void draw_components(const ViewContext& context) {
  const std::vector<ComponentSummary>& census = context.frame->info->palette->summaries;
  const bool groups = std::any_of(census.begin() + type_count, census.end(),
                                  [](const ComponentSummary& part) { return part.count > 0; });
  section("Components");
  for (std::size_t component = 0; component < census.size(); ++component) {
    if (census[component].count > 0) draw_component(context, component, census[component], groups);
  }
}

}  // namespace

void draw_look_panel(const ViewContext& context, FieldCatalogue& fields) {
  Interface& ui = context.ui;
  Choices& choices = context.choices;
  Look& look = choices.look;
  section("Colour");
  auto colouring = static_cast<std::size_t>(choices.chosen_colouring());
  if (combo(ui,
            {"colour by", "Colour by", "Projected density is a map to measure from, with no perspective (V)"},
            colouring,
            std::span(colouring_names)
                .first(std::max(colouring + 1,
                                colouring_names.size() - (context.input_info.file_fields ? 0 : 1)))))
    choices.colour_by(static_cast<Colouring>(colouring));
  if (choices.chosen_colouring() == Colouring::field) {
    if (const auto usual = fields.choose(
            context, {"colour field", "Field", "Particles that have no value of it are not drawn"},
            look.field))
      look.range = usual;
  }
  if (has_colour_map(choices.chosen_colouring())) draw_colour_map(context);

  if (double depth = look.slab; number_field(
          ui, {"slab", "Slab", "Only this depth about the camera's target is drawn. 0 draws all"}, depth))
    look.slab = std::max(depth, 0.0);

  section("Light");
  constexpr glm::dvec2 factors(0, Look::largest_factor);
  slider(ui,
         {"smoothing", "Smoothing", "The width of each glow, which follows the distance to its neighbours"},
         look.smoothing, factors, "%.2f");
  ImGui::BeginDisabled(choices.chosen_colouring() == Colouring::projected_density);
  if (double stops = choices.stops; slider(
          ui, {"exposure", "Exposure", "It is added to the automatic exposure. Each stop doubles the light"},
          stops, {-4, 4}, "%+.1f stops"))
    choices.stops = static_cast<float>(stops);
  slider(ui, {"stars", "Stars", "The brightness of the crisp points"}, look.stars, factors, "%.2f");
  slider(ui, {"bloom", "Bloom", "The haze around bright things"}, look.bloom, factors, "%.2f");
  if (context.status.count <= most_bodies)
    check_box(ui, {"trails", "Trails", "Where each body has been"}, look.trails);
  ImGui::EndDisabled();
  if (context.frame) draw_components(context);
  ImGui::Spacing();
  if (ui.button("usual look", "Restore the defaults", "Undo all of the above")) {
    look = {};
    choices.stops = 0;
    choices.colour_by(Colouring::component);
  }

  section("Window");
  check_box(ui, {"legend", "Time, scale and colour bar", "Show them on the picture (L)"}, choices.legend);
  check_box(ui,
            {"drafts", "Previews while the camera moves", "If pictures are slow, draw less until it rests"},
            context.settings.drafts);
  constexpr std::array<std::string_view, 6> sizes{"75%", "100%", "125%", "150%", "175%", "200%"};
  auto size = static_cast<std::size_t>(std::clamp(std::lround(4 * context.settings.text_scale - 3), 0L, 5L));
  if (combo(ui, {"text size", "Text size", "It multiplies the screen's own scale"}, size, sizes))
    context.settings.text_scale = static_cast<double>(size + 3) / 4;
}

}  // namespace polyglow
