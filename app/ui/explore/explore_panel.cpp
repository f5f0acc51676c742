#include "app/ui/explore/explore_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <span>
#include <string_view>
#include <vector>

#include "app/ui/explore/selector.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

/// In the order of TagTest, after the box.
constexpr std::array<std::string_view, 8> range_names{"distance", "x",    "y",       "z",
                                                      "speed",    "mass", "density", "field"};

DisplayUnit unit_of(TagTest test, const InputUnits& units) {
  if (test <= TagTest::z) return display_unit(units, Dimension::length);
  constexpr std::array quantities{Colouring::speed, Colouring::mass, Colouring::density, Colouring::field};
  return display_unit(
      units, quantities.at(static_cast<std::size_t>(test) - static_cast<std::size_t>(TagTest::speed)));
}

/// Returns a range that takes about the top tenth of the particles, as a start.
glm::dvec2 top_of_sample(TagTest test, const Readings& sample, glm::dvec3 target, double factor) {
  std::vector<double> values;
  for (const Reading& own : sample) {
    const glm::dvec3 at = own.particle.position;
    const std::array all{0.0,
                         glm::distance(at, target),
                         at.x,
                         at.y,
                         at.z,
                         glm::length(own.particle.velocity),
                         own.particle.mass,
                         own.density,
                         0.0};
    values.push_back(all.at(static_cast<std::size_t>(test)) * factor);
  }
  const double low = quantile(values, 0.9);
  const double high = quantile(values, 1);
  const double unit =
      std::pow(10, std::floor(std::log10(std::max({std::abs(low), std::abs(high) / 100, 1e-300}))) - 1);
  return glm::dvec2(std::floor(low / unit), std::ceil((high + std::abs(high)) / unit)) * unit;
}

void draw_tag(const ViewContext& context, std::size_t place, const Tag& tag) {
  Interface& ui = context.ui;
  TagLook& look = context.choices.tags;
  const std::string name = fmt::format("tag {}", place + 1);
  if (bool shown = !look.ignored.at(place);
      check_box(ui, {"show " + name, "", "Without this, its particles look like the rest"}, shown))
    look.ignored.at(place) = !shown;
  ImGui::SameLine();
  colour_square(ui, {name + " colour", "", "Its colour"}, look.colours.at(place));
  ImGui::SameLine();
  ImGui::TextUnformatted(fmt::format("{} particle{}", grouped(tag.count), tag.count == 1 ? "" : "s").c_str());
  ImGui::SameLine();
  if (!ui.button("remove " + name, "Remove", "Forget this tag", ButtonKind::quiet)) return;
  look.ignored.at(place) = false;
  context.run.call([place](ParticleSystem& system) { system.inspector().remove_tag(place); });
}

void draw_tags(const ViewContext& context) {
  const Marks& marks = context.frame->info->marks;
  TagLook& look = context.choices.tags;
  if (marks.tags == Marks().tags) return;
  section("Tags");
  for (std::size_t place = 0; place < most_tags; ++place) {
    if (const auto& tag = marks.tags.at(place)) draw_tag(context, place, *tag);
  }
  constexpr std::array<std::string_view, 3> names{"shown", "dimmed", "hidden"};
  const std::array gains{1.0F, TagLook().rest, 0.0F};
  auto rest = static_cast<std::size_t>(std::ranges::find(gains, look.rest) - gains.begin());
  if (combo(context.ui,
            {"rest", "The rest", "While they are hidden, a new selection takes only tagged particles"}, rest,
            names))
    look.rest = gains.at(rest);
  row_label(context.ui, "");
  ImGui::BeginDisabled(marks.shown(look) == 0);
  if (context.ui.button("export tagged", "Export…", "Save the particles of the ticked tags as a snapshot"))
    context.choices.commands.push_back(UserCommand::export_tagged);
  ImGui::EndDisabled();
  if (has_colour_map(context.choices.chosen_colouring()))
    faint_text("Tags have their own colours only when the picture is coloured by component.");
}

void draw_guides(const ViewContext& context) {
  Interface& ui = context.ui;
  Look& look = context.choices.look;
  const double span = context.frame->view.camera.span();
  section("View");
  check_box(ui, {"labels", "Labels", "Name each group or body. Stills and videos have them with the legend"},
            look.labels);
  ImGui::SameLine();
  check_box(ui, {"axes", "Axes", "Draw the coordinate axes through the centre of the view"}, look.axes);
  ImGui::SameLine();
  bool clipped = look.slab > 0;
  if (check_box(
          ui, {"clip", "Slab", "Draw and select only a slice across the line of sight. Up and Down move it"},
          clipped))
    look.slab = clipped ? round_to_two_digits(span / 10) : 0;
  if (!clipped) return;
  const DisplayUnit length = display_unit(context.input_info.units, Dimension::length);
  if (double depth = look.slab * length.factor;
      slider(ui, {"slab depth", "Depth", "The thickness of the slab"}, depth,
             glm::dvec2(0.002, 2) * span * length.factor, ("%.3g " + length.name).c_str(),
             ImGuiSliderFlags_Logarithmic | ImGuiSliderFlags_NoRoundToFormat))
    look.slab = depth / length.factor;
}

}  // namespace

void ExplorePanel::begin() {
  profiles_.begin();
  test_ = TagTest::speed;
  field_.clear();
  range_.reset();
}

void ExplorePanel::draw(const ViewContext& context) {
  if (!context.frame || !context.status.sample) return;
  Choices& choices = context.choices;
  section("Select");
  ImGui::BeginDisabled(context.frame_capture.recording());
  row_label(context.ui, "In the picture");
  context.action_button("box", nullptr,
                        choices.tool == DragTool::box ? ButtonKind::primary : ButtonKind::ordinary);
  ImGui::SameLine();
  context.action_button("sphere", nullptr,
                        choices.tool == DragTool::sphere ? ButtonKind::primary : ButtonKind::ordinary);
  draw_range(context);
  check_box(context.ui,
            {"tag dark matter", "Select dark matter too",
             "It is too faint to aim at, so it is left out unless there is nothing else"},
            choices.tags_dark_matter);
  draw_tags(context);
  ImGui::EndDisabled();
  draw_guides(context);
  section("Profiles");
  profiles_.draw(context);
}

void ExplorePanel::draw_range(const ViewContext& context) {
  Interface& ui = context.ui;
  auto chosen = static_cast<std::size_t>(test_) - 1;
  const auto names =
      std::span(range_names).first(range_names.size() - (context.input_info.file_fields ? 0 : 1));
  if (combo(ui,
            {"select by", "By a range of",
             "A distance is from the centre of the view, and a field is one of the file's"},
            chosen, names)) {
    test_ = static_cast<TagTest>(chosen + 1);
    field_.clear();
    range_.reset();
  }
  const DisplayUnit unit = unit_of(test_, context.input_info.units);
  const glm::dvec3 target = context.frame->view.camera.target;
  if (test_ == TagTest::field) {
    if (const auto usual =
            fields_.choose(context, {"select field", "Field", "Its values are those in the file"}, field_))
      range_ = usual;
  } else if (!range_) {
    range_ = top_of_sample(test_, *context.status.sample, target, unit.factor);
  }
  if (!range_) return;
  number_fields(
      ui,
      {"select range", unit.name.empty() ? "From, to" : unit.name.c_str(), "The least and the most value"},
      std::span(glm::value_ptr(*range_), 2));
  row_label(ui, "");
  if (ui.button("tag range", "Tag this range", "Tag the particles that are in it now"))
    request_tag(context, {test_, {*range_ / unit.factor, 0, 0}, target}, field_);
}

}  // namespace polyglow
