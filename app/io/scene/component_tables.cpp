#include "app/io/scene/component_tables.hpp"

#include <algorithm>
#include <array>
#include <glm/gtc/quaternion.hpp>
#include <string_view>
#include <vector>

namespace polyglow {
namespace {

Orbit read_elements(const TomlTable& table) {
  table.allow({"semi_major_axis", "eccentricity", "inclination", "node", "periapsis", "longitude", "about"});
  const auto angle = [&](std::string_view key) { return table.number(key).value_or(0); };
  return {table.positive("semi_major_axis").value(),
          table.number("eccentricity", 0, 0.999999).value_or(0),
          angle("inclination"),
          angle("node"),
          angle("periapsis"),
          angle("longitude")};
}

PassingOrbit read_passing_orbit(const TomlTable& table) {
  const bool circular = table.flag("circular").value_or(false);
  if (!circular && !table.has("pericentre"))
    table.fail("semi_major_axis",
               "an orbit needs its semi_major_axis, its pericentre, or circular = true; add one");
  circular ? table.allow({"circular", "inclination", "about"})
           : table.allow({"pericentre", "eccentricity", "inclination", "about", "circular"});
  if (!circular && !table.has("eccentricity"))
    table.fail("eccentricity",
               "an orbit with a pericentre needs its eccentricity, which is 1 for a parabola; add it");
  return {table.positive("pericentre"), table.number("eccentricity", 0, 1e6).value_or(0),
          table.number("inclination").value_or(0)};
}

void read_orbit(const TomlTable& component, std::size_t index, bool has_fields, ScenePart& part) {
  const TomlTable table = component.table("orbit").value();
  if (table.has("semi_major_axis")) {
    part.orbit = read_elements(table);
  } else {
    part.passing = read_passing_orbit(table);
  }
  if (table.has_text("about") || (part.passing && has_fields && !table.has("about"))) {
    static_cast<void>(table.choice("about", std::array<std::string_view, 1>{"fields"}));
    if (!has_fields) table.fail("about", "the scene has no field to orbit in; add a [[field]]");
    if (part.orbit)
      table.fail("about", "an orbit in the fields is no ellipse; give its pericentre, or circular = true");
    part.about.reset();
    return;
  }
  if (index == 0) component.fail("orbit", "an orbit is about the first component; put that one before this");
  part.about = table.whole("about", 1, index).value_or(1) - 1;
}

void read_placement(const TomlTable& table, ScenePart& part) {
  part.position = table.vector("position").value_or(part.position);
  part.velocity = table.vector("velocity").value_or(part.velocity);
  if (const auto rotation = table.table("rotation")) {
    rotation->allow({"axis", "degrees"});
    const auto axis = rotation->direction("axis");
    const auto degrees = rotation->number("degrees");
    if (!axis || !degrees)
      table.fail("rotation", "rotation must be one such as { axis = [1, 0, 0], degrees = 30 }");
    part.rotation = glm::mat3_cast(glm::angleAxis(glm::radians(*degrees), *axis));
  }
}

/// Throws for a key that the part's model does not have. With no model and no file, any key may be meant.
void allow_keys(const TomlTable& table, Model model) {
  const bool unknown = model == Model::file && !table.has("file");
  std::vector<std::string_view> keys;
  const auto offer = [&](bool suited, TomlTable::Keys more) {
    for (const std::string_view key : more) {
      if ((suited || unknown) && std::ranges::count(keys, key) == 0) keys.push_back(key);
    }
  };
  offer(model != Model::file, {"model"});
  for (const PartKey& key : part_keys()) offer(has_key(model, key.key), {key.key});
  offer(has_key(model, "binary_fraction"), {"mass_function"});
  offer(has_key(model, "radius"), {"count", "share"});
  offer(model == Model::file, {"file", "columns"});
  offer(true, {"name", "position", "velocity", "rotation", "type", "colour", "orbit", "tracers"});
  table.allow(keys);
  if (unknown) table.fail("model", "a component needs a model or a file; add one");
}

void read_numbers(const TomlTable& table, ScenePart& part) {
  if (const auto function = table.choice("mass_function", mass_function_names))
    part.mass_function = static_cast<MassFunction>(*function);
  for (const PartKey& key : part_keys()) {
    if (!key.applies(part)) continue;
    if (key.least < 0) static_cast<void>(table.positive(key.key));
    part.*key.member = table.number(key.key, std::max(key.least, 0.0), key.most);
  }
  static_cast<void>(table.number("inner_radius", 0, part.radius.value_or(1)));
  if (part.mass && part.has_galaxy_masses())
    table.fail("mass", "a galaxy has a mass, or the masses of its disk, bulge and halo; remove one kind");
  const glm::dvec2 usual = StellarPopulation().masses;
  if (part.least_mass.value_or(usual.x) >= part.most_mass.value_or(usual.y))
    table.fail(part.least_mass ? "least_mass" : "most_mass", "least_mass must be below most_mass");
  if (part.most_axis && part.least_axis > part.most_axis)
    table.fail("least_axis", "least_axis must not be above most_axis");
}

}  // namespace

ScenePart read_part(const TomlTable& table, std::size_t index, bool has_fields) {
  const auto model = table.choice("model", model_names);
  ScenePart part{.model = model ? static_cast<Model>(*model) : Model::file};
  allow_keys(table, part.model);
  if (table.has("count") && table.has("share"))
    table.fail("share", "a component has a count or a share; remove one");
  part.count = table.whole("count", 1, max_particles);
  part.share = table.number("share", 1e-9, 1e9).value_or(1);
  read_numbers(table, part);
  part.tracers = table.flag("tracers").value_or(false);
  if (part.model == Model::disk && part.tracers && !has_fields)
    table.fail("tracers", "nothing holds a disk of tracers together; add a [[field]]");
  if (const auto type = table.choice("type", type_names)) part.type = static_cast<ParticleType>(*type);
  read_placement(table, part);
  if (table.has("orbit")) read_orbit(table, index, has_fields, part);
  return part;
}

}  // namespace polyglow
