#include "app/io/scene/view_tables.hpp"

#include <fmt/format.h>

#include <charconv>
#include <glm/common.hpp>
#include <glm/gtc/color_space.hpp>

namespace polyglow {
namespace {

void read_camera(const TomlTable& table, ViewSettings& view_settings) {
  table.allow({"target", "from", "up", "distance"});
  view_settings.target = table.vector("target");
  view_settings.from = table.direction("from");
  view_settings.up = table.direction("up").value_or(view_settings.up);
  view_settings.distance = table.positive("distance");
  if (table.has("up") && !view_settings.from)
    table.fail("up", "up needs from, the direction of the camera; add it");
}

void read_component_look(const TomlTable& table, ViewSettings& view_settings) {
  table.allow({"type", "group", "hidden", "colour", "exposure", "name"});
  Look& look = view_settings.look;
  const auto type = table.choice("type", type_names);
  const auto group = table.whole("group", 1, group_count);
  if (const auto name = table.text("name")) {
    if (!group || type) table.fail("name", "a name is that of a whole group; give a group, and no type");
    view_settings.names.at(*group - 1) = *name;
    if (table.keys().size() == 2) return;
  }
  for (std::size_t component = 0; component < component_count; ++component) {
    if ((type && *type != component % type_count) || (group && *group != component / type_count + 1))
      continue;
    ComponentLook& own = look.components[component];
    own.hidden = table.flag("hidden").value_or(own.hidden);
    own.stops =
        table.number("exposure", -Look::most_component_stops, Look::most_component_stops).value_or(own.stops);
    if (table.has("colour")) own.tint = read_colour(table);
  }
}

void read_look(const TomlTable& table, ViewSettings& view_settings) {
  table.allow({"exposure", "colour_by", "colour_map", "low", "high", "smoothing", "stars", "bloom", "trails",
               "slab", "component", "labels", "axes", "field"});
  Look& look = view_settings.look;
  view_settings.exposure = table.number("exposure", -4, 4).value_or(0);
  view_settings.colour_by(static_cast<Colouring>(table.choice("colour_by", colouring_names).value_or(0)));
  if (const auto map = table.choice("colour_map", colour_map_names)) look.map = static_cast<ColourMap>(*map);
  if (table.has("low") || table.has("high")) {
    look.range = {table.number("low").value_or(NAN), table.number("high").value_or(NAN)};
    if (!is_valid_range(*look.range, view_settings.chosen_colouring()))
      table.fail(
          "low",
          "give both low and high, with low the lesser, and above 0 unless they are of speeds or of a field");
  }
  look.smoothing = table.number("smoothing", 0, Look::largest_factor).value_or(1);
  look.stars = table.number("stars", 0, Look::largest_factor).value_or(1);
  look.bloom = table.number("bloom", 0, Look::largest_factor).value_or(1);
  look.slab = table.number("slab", 0, 1e300).value_or(0);
  look.trails = table.flag("trails").value_or(true);
  look.labels = table.flag("labels").value_or(false);
  look.axes = table.flag("axes").value_or(false);
  look.field = table.text("field").value_or("");
  if (view_settings.colouring == Colouring::field && look.field.empty())
    table.fail("colour_by", "colouring by a field needs its name; add a line such as field = \"Density\"");
  for (const TomlTable& component : table.tables("component")) read_component_look(component, view_settings);
}

/// A key that a keyframe leaves out has the value of the previous keyframe or, for the first, that of
/// [camera].
Keyframe read_keyframe(const TomlTable& table, const ViewSettings& view_settings) {
  table.allow({"seconds", "target", "from", "up", "distance"});
  const bool first = view_settings.path.empty();
  const Keyframe before = first ? Keyframe{-1, view_settings.target.value_or(glm::dvec3(0)),
                                           view_settings.from.value_or(glm::dvec3(0, 0, 1)), view_settings.up,
                                           view_settings.distance.value_or(0)}
                                : view_settings.path.back();
  const Keyframe key{table.number("seconds", 0, 1e6).value_or(-1),
                     table.vector("target").value_or(before.target),
                     table.direction("from").value_or(before.from), table.direction("up").value_or(before.up),
                     table.positive("distance").value_or(before.distance)};
  if (key.seconds <= before.seconds)
    table.fail("seconds", "each keyframe needs seconds, later than those of the one before");
  if (key.distance == 0) table.fail("distance", "the first keyframe needs a distance; add one");
  return key;
}

std::string vector_line(std::string_view key, glm::dvec3 vector) {
  return fmt::format("{} = [{:.12g}, {:.12g}, {:.12g}]\n", key, vector.x + 0.0, vector.y + 0.0,
                     vector.z + 0.0);
}

std::string look_tables(const ViewSettings& view_settings) {
  const Look& look = view_settings.look;
  std::string text = fmt::format("\n[look]\nexposure = {:.6g}\ncolour_by = \"{}\"\n", view_settings.exposure,
                                 name_of(view_settings.chosen_colouring()));
  if (look.map)
    text += fmt::format("colour_map = \"{}\"\n", colour_map_names.at(static_cast<std::size_t>(*look.map)));
  if (look.range && has_colour_map(view_settings.chosen_colouring()))
    text += fmt::format("low = {:.12g}\nhigh = {:.12g}\n", look.range->x, look.range->y);
  text += fmt::format("smoothing = {:.6g}\nstars = {:.6g}\nbloom = {:.6g}\ntrails = {}\n", look.smoothing,
                      look.stars, look.bloom, look.trails);
  if (look.slab > 0) text += fmt::format("slab = {:.12g}\n", look.slab);
  if (look.labels) text += "labels = true\n";
  if (look.axes) text += "axes = true\n";
  if (!look.field.empty()) text += fmt::format("field = {}\n", toml_string(look.field));
  for (std::size_t group = 0; group < group_count; ++group) {
    if (const std::string& name = view_settings.names.at(group); !name.empty())
      text += fmt::format("\n[[look.component]]\ngroup = {}\nname = {}\n", group + 1, toml_string(name));
  }
  for (const auto& [component, own] : look.components) {
    if (own == ComponentLook()) continue;
    text +=
        fmt::format("\n[[look.component]]\ntype = \"{}\"\ngroup = {}\nhidden = {}\nexposure = {:.6g}\n",
                    type_names.at(component % type_count), component / type_count + 1, own.hidden, own.stops);
    const glm::ivec3 bytes = glm::round(255.0 * glm::convertLinearToSRGB(own.tint));
    if (bytes != glm::ivec3(0))
      text += fmt::format("colour = \"#{:02x}{:02x}{:02x}\"\n", bytes.r, bytes.g, bytes.b);
  }
  return text;
}

}  // namespace

glm::dvec3 read_colour(const TomlTable& table) {
  const auto text = table.text("colour");
  if (!text) return {};
  unsigned code = 0;
  const char* end = text->data() + text->size();
  if (text->size() != 7 || text->front() != '#' ||
      std::from_chars(text->data() + 1, end, code, 16).ptr != end || code == 0)
    table.fail("colour", "colour must be one such as \"#ff8040\", and not black");
  return glm::convertSRGBToLinear(glm::dvec3(srgb_of(code)));
}

void read_view_settings(const TomlTable& top, ViewSettings& view_settings) {
  if (const auto camera = top.table("camera")) read_camera(*camera, view_settings);
  if (const auto look = top.table("look")) read_look(*look, view_settings);
  for (const TomlTable& table : top.tables("keyframe"))
    view_settings.path.push_back(read_keyframe(table, view_settings));
  if (view_settings.path.empty() || top.has("camera")) return;
  const Keyframe& first = view_settings.path.front();
  view_settings.target = first.target;
  view_settings.from = first.from;
  view_settings.up = first.up;
  view_settings.distance = first.distance;
}

std::string view_settings_tables(const ViewSettings& view_settings) {
  std::string text = "\n[camera]\n";
  if (view_settings.target) text += vector_line("target", *view_settings.target);
  if (view_settings.from)
    text += vector_line("from", *view_settings.from) + vector_line("up", view_settings.up);
  if (view_settings.distance) text += fmt::format("distance = {:.12g}\n", *view_settings.distance);
  text += look_tables(view_settings);
  for (const Keyframe& key : view_settings.path)
    text += fmt::format("\n[[keyframe]]\nseconds = {:.9g}\n{}{}{}distance = {:.12g}\n", key.seconds,
                        vector_line("target", key.target), vector_line("from", key.from),
                        vector_line("up", key.up), key.distance);
  return text;
}

}  // namespace polyglow
