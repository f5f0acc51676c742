#include "app/ui/editor/scene_edits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <glm/gtc/type_ptr.hpp>
#include <numbers>
#include <span>
#include <utility>

#include "app/io/scene/physics_tables.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/physics/field_potentials.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

void set_properties(SceneDocument& scene, const std::string& entry, const std::vector<Property>& properties) {
  for (const Property& property : properties) {
    const std::span<const double> values = property.values;
    if (!property.required && std::ranges::count(values, 0.0) == std::ssize(values)) continue;
    scene.set(fmt::format("{}.{}", entry, property.key),
              values.size() == 1 ? SceneValue(values[0]) : SceneValue(glm::make_vec3(values.data())));
  }
}

SceneItem append_field(SceneDocument& scene, ExternalField field) {
  const std::string entry = scene.append("field");
  scene.set(entry + ".model", std::string(name_of(field.model)));
  if (!field.name.empty()) scene.set(entry + ".name", field.name);
  set_properties(scene, entry, properties_of(field));
  return {SceneList::field, scene.size("field") - 1};
}

SceneItem append_obstacle(SceneDocument& scene, Obstacle obstacle) {
  const std::string entry = scene.append("obstacle");
  scene.set(entry + ".shape", std::string(name_of(obstacle.shape)));
  set_properties(scene, entry, properties_of(obstacle));
  if (obstacle.restitution == 0) scene.set(entry + ".restitution", 0.0);
  return {SceneList::obstacle, scene.size("obstacle") - 1};
}

/// An orbit that does not say what it is about is about the fields, once there are any.
void pin_orbit_centres(SceneDocument& scene) {
  if (scene.has("field")) return;
  for (std::size_t k = 1; k < scene.size("component"); ++k) {
    const SceneItem item{SceneList::component, k};
    if (scene.has(item.key("orbit")) && !scene.has(item.key("orbit.about")))
      scene.set(item.key("orbit.about"), 1.0);
  }
}

/// Returns the component that one orbits, or would orbit. With none, that is the fields.
std::optional<std::size_t> orbit_centre(const SceneDocument& scene, SceneItem item) {
  if (const auto number = scene.get<double>(item.key("orbit.about")))
    return static_cast<std::size_t>(std::clamp<double>(*number - 1, 0, group_count));
  const bool in_fields = scene.has(item.key("orbit.about")) ||
                         (scene.has("field") && orbit_kind(scene, item) != OrbitKind::elements);
  return in_fields ? std::nullopt : std::optional<std::size_t>(0);
}

/// Without a preview, it returns what the text says.
PartPlacement placement_of(const SceneDocument& scene, const ScenePreview& preview, std::size_t component) {
  if (component < preview.parts.size()) return preview.parts[component].placement;
  const SceneItem item{SceneList::component, component};
  return {{},
          scene.get<glm::dvec3>(item.key("position")).value_or(glm::dvec3(0)),
          scene.get<glm::dvec3>(item.key("velocity")).value_or(glm::dvec3(0))};
}

void take_force(SceneDocument& scene, const UserForce& asked, const UserForce& now) {
  for (const ForceParameter& parameter : now.parameters) {
    if (std::ranges::count(asked.parameters, parameter) > 0) continue;
    const std::string key = "force.parameters." + parameter.name;
    scene.erase(key);
    scene.set(key + ".value", parameter.value);
    scene.set(key + ".low", parameter.low);
    scene.set(key + ".high", parameter.high);
  }
}

void make_input_a_component(SceneDocument& scene, const Snapshot& setting) {
  if (!scene.has("input")) return;
  const auto file =
      scene.size("input") == 1 ? scene.get<std::string>("input[0]") : scene.get<std::string>("input");
  if (!file || std::filesystem::is_directory(scene.source().folder / *file))
    throw InputError("a series of snapshots is played as it is, and takes no components");
  const std::string entry = scene.append("component");
  scene.set(entry + ".file", *file);
  if (const auto columns = scene.get<std::string>("columns")) scene.set(entry + ".columns", *columns);
  scene.erase("input");
  scene.erase("columns");
  // Models are made to suit the G of the units.
  if (const auto constant = scene.get<double>("solver.G");
      constant && !setting.units && setting.gravitational_constant == 1) {
    scene.erase("solver.G");
    scene.set("units.G", *constant);
  }
}

void check_room(const SceneDocument& scene, const ScenePreview& preview) {
  if (preview.scene.is_lattice())
    throw InputError("a cosmological box fills its scene, and takes nothing else");
  if (scene.size("component") >= group_count)
    throw InputError(
        fmt::format("a scene has up to {} components; put further bodies in a table", group_count));
}

/// Returns the place, on a circle about the origin, that is farthest from the components.
glm::dvec3 free_place(const ScenePreview& preview) {
  double reach = 0;
  for (const PreviewPart& part : preview.parts)
    reach = std::max({reach, 1.5 * glm::length(part.placement.position), 10 * part.size});
  if (preview.parts.empty()) return glm::dvec3(0);
  reach = reach > 0 ? round_to_two_digits(reach) : 1;
  glm::dvec3 best(0);
  double best_gap = -1;
  for (int eighth = 0; eighth < 8; ++eighth) {
    const double angle = eighth * std::numbers::pi / 4;
    const glm::dvec3 place = rounded_to(reach * glm::dvec3(std::cos(angle), std::sin(angle), 0), reach / 20);
    double gap = HUGE_VAL;
    for (const PreviewPart& part : preview.parts)
      gap = std::min(gap, glm::distance(place, part.placement.position));
    if (gap > 1.001 * best_gap) std::tie(best, best_gap) = std::pair(place, gap);
  }
  return best;
}

double total_mass_of(const ScenePreview& preview) {
  double mass = 0;
  for (const PreviewPart& part : preview.parts)
    mass += part.placement.full.is_source() ? *part.placement.full.mass : 0;
  return mass > 0 ? round_to_two_digits(mass) : 1;
}

/// Renumbers the groups of [[look.component]] for the loss of one.
void remove_group_looks(SceneDocument& scene, std::size_t group) {
  for (std::size_t k = scene.size("look.component"); k-- > 0;) {
    const std::string key = entry_path("look.component", k) + ".group";
    const double own = scene.get<double>(key).value_or(0);
    if (own == static_cast<double>(group)) scene.remove("look.component", k);
    if (own > static_cast<double>(group)) scene.set(key, own - 1);
  }
}

}  // namespace

glm::dvec3 rounded_to(glm::dvec3 place, double precision) {
  const double digits = -std::floor(std::log10(precision));
  // Dividing by a power of ten gives the double that is nearest to the decimal, and multiplying by its
  // inverse may not.
  const double scale = std::pow(10, std::abs(digits));
  return digits > 0 ? glm::round(place * scale) / scale : glm::round(place / scale) * scale;
}

std::vector<SceneItem> items_of(const SceneDocument& scene) {
  std::vector<SceneItem> items;
  for (const SceneList list : {SceneList::component, SceneList::field, SceneList::obstacle}) {
    for (SceneItem item{list}; item.index < scene.size(item.list_name()); ++item.index) items.push_back(item);
  }
  return items;
}

std::string title_of(const SceneDocument& scene, SceneItem item) {
  if (const auto name = scene.get<std::string>(item.key("name"))) return *name;
  if (const auto file = scene.get<std::string>(item.key("file")))
    return std::filesystem::path(*file).filename().string();
  const std::string kind =
      as_label(scene.get<std::string>(item.key(item.list == SceneList::obstacle ? "shape" : "model"))
                   .value_or("unknown"));
  return item.list == SceneList::component ? fmt::format("{} {}", kind, item.index + 1)
                                           : fmt::format("{} {}", kind, item.list_name());
}

OrbitKind orbit_kind(const SceneDocument& scene, SceneItem item) {
  if (!scene.has(item.key("orbit"))) return OrbitKind::none;
  if (scene.has(item.key("orbit.semi_major_axis"))) return OrbitKind::elements;
  return scene.get<bool>(item.key("orbit.circular")) == true ? OrbitKind::circular : OrbitKind::pericentre;
}

SceneItem add_component(SceneDocument& scene, const ScenePreview& preview, Model model,
                        const std::filesystem::path& file) {
  check_room(scene, preview);
  make_input_a_component(scene, preview.scene.setting);
  scene.append("component");
  const SceneItem item{SceneList::component, scene.size("component") - 1};
  if (model == Model::file) {
    scene.set(item.key("file"), std::filesystem::absolute(file).string());
  } else {
    scene.set(item.key("model"), std::string(model_names.at(static_cast<std::size_t>(model))));
  }
  if (preview.parts.empty()) return item;
  if (model != Model::ring) scene.set(item.key("position"), free_place(preview));
  if (model == Model::file) return item;
  // A run has usual colours for only two groups.
  constexpr std::array colours{"#e0a0ff", "#70e8d8", "#ffe890", "#ff90a8"};
  if (item.index >= 2)
    scene.set(item.key("colour"), std::string(colours.at((item.index - 2) % colours.size())));
  // It is like the last component of its model, or else smaller than the first.
  const auto alike = std::find_if(preview.parts.rbegin(), preview.parts.rend(), [&](const PreviewPart& part) {
    return part.placement.full.model == model;
  });
  const bool found = alike != preview.parts.rend();
  const double size = preview.parts.front().size > 0 ? preview.parts.front().size : preview.size();
  const double mass = found
                          ? *alike->placement.full.mass
                          : round_to_two_digits(total_mass_of(preview) / (model == Model::point ? 1000 : 10));
  if (model != Model::ring) scene.set(item.key("mass"), mass);
  if (model != Model::point)
    scene.set(item.key("radius"), found ? *alike->placement.full.radius
                                        : round_to_two_digits(model == Model::ring ? 2 * size : size / 2));
  return item;
}

SceneItem add_field(SceneDocument& scene, const ScenePreview& preview, FieldModel model) {
  const Snapshot& setting = preview.scene.setting;
  pin_orbit_centres(scene);
  return append_field(scene, field_of_size(model, preview.size(), total_mass_of(preview),
                                           setting.gravitational_constant, setting.units.has_value()));
}

SceneItem add_obstacle(SceneDocument& scene, const ScenePreview& preview, Shape shape) {
  return append_obstacle(scene, {shape, {0, 0, -preview.size()}, preview.size() / 2});
}

SceneItem duplicate_item(SceneDocument& scene, const ScenePreview& preview, SceneItem item) {
  if (item.list == SceneList::component) check_room(scene, preview);
  scene.append(item.list_name(), entry_path(item.list_name(), item.index));
  const SceneItem copy{item.list, scene.size(item.list_name()) - 1};
  if (const auto name = scene.get<std::string>(item.key("name")))
    scene.set(copy.key("name"), *name + " copy");
  if (item.list != SceneList::component) return copy;
  // Two components in one place would collide at once.
  if (orbit_kind(scene, copy) == OrbitKind::elements) {
    scene.set(copy.key("orbit.longitude"),
              std::fmod(scene.get<double>(copy.key("orbit.longitude")).value_or(0) + 120, 360));
  } else if (scene.get<std::string>(copy.key("model")) != "ring") {
    scene.set(copy.key("position"), free_place(preview));
  }
  return copy;
}

void remove_item(SceneDocument& scene, const ScenePreview& preview, SceneItem item) {
  const bool component = item.list == SceneList::component;
  const bool last_field = item.list == SceneList::field && scene.size("field") == 1;
  for (std::size_t k = 0; k < scene.size("component"); ++k) {
    const SceneItem other{SceneList::component, k};
    const std::optional<std::size_t> about = orbit_centre(scene, other);
    if (!scene.has(other.key("orbit"))) continue;
    if (about ? component && *about == item.index : last_field) set_orbit(scene, preview, k, OrbitKind::none);
    if (component && about > item.index) scene.set(other.key("orbit.about"), static_cast<double>(*about));
  }
  scene.remove(item.list_name(), item.index);
  if (component) remove_group_looks(scene, item.index + 1);
}

void set_orbit(SceneDocument& scene, const ScenePreview& preview, std::size_t component, OrbitKind kind) {
  const SceneItem item{SceneList::component, component};
  const PartPlacement now = placement_of(scene, preview, component);
  const std::optional<std::size_t> before = orbit_centre(scene, item);
  const std::size_t about = before.value_or(0);
  const bool in_fields = kind != OrbitKind::elements && !before;
  const double apart =
      glm::distance(now.centre(), in_fields ? glm::dvec3(0) : placement_of(scene, preview, about).centre());
  const double distance = apart > 0 ? apart : preview.size();
  for (const char* key : {"orbit", "velocity"}) scene.erase(item.key(key));
  scene.set(item.key("position"), now.position);
  if (kind == OrbitKind::none) return scene.set(item.key("velocity"), now.velocity);
  if (kind == OrbitKind::circular) scene.set(item.key("orbit.circular"), true);
  if (kind == OrbitKind::pericentre) {
    // Nothing escapes from some fields, so an orbit in them starts out bound.
    scene.set(item.key("orbit.pericentre"), round_to_two_digits(distance / (in_fields ? 2.5 : 5)));
    scene.set(item.key("orbit.eccentricity"), in_fields ? 0.5 : 1);
  }
  if (kind == OrbitKind::elements) {
    scene.erase(item.key("position"));
    scene.set(item.key("orbit.semi_major_axis"), round_to_two_digits(distance));
  }
  scene.set(item.key("orbit.about"),
            in_fields ? SceneValue(std::string("fields")) : SceneValue(static_cast<double>(about + 1)));
}

void take_physics(SceneDocument& scene, const Parameters& parameters, const InputUnits& units,
                  double own_constant) {
  const TomlTable top(scene.source().text);
  Preferences asked = read_physics(top);
  if (const auto step = read_run_times(top).time_step) asked.time_step = step->step_in(units, "dt");
  asked.gravitational_constant = asked.gravitational_constant.value_or(own_constant);
  Preferences used = preferences_for(parameters);
  used.gravitational_constant = parameters.gravitational_constant;
  for (const Setting& setting : setting_table()) {
    const auto value = setting.member.get_wanted(used);
    const std::string key = "solver." + std::string(setting.scene_key);
    // These follow from the scene's components, which may be about to change.
    const bool derived = setting.key == "own_softenings" || setting.key == "softening_kernel" ||
                         setting.key == "softening_redshift";
    const auto own = setting.member.get_wanted(asked);
    if (derived || value == own || (!own && scene.has(key)) ||
        (!own && !setting.automatic_bit && value == setting.default_value()))
      continue;
    scene.erase(key);
    if (!value) continue;
    if (const auto* number = std::get_if<double>(&*value)) scene.set(key, *number);
    if (const auto* flag = std::get_if<bool>(&*value)) scene.set(key, *flag);
    if (const auto* choice = std::get_if<ChoiceIndex>(&*value))
      scene.set(key, std::string(setting.choices.at(choice->index)));
    for (std::size_t type = 0; std::holds_alternative<TypeSoftenings>(*value) && type < type_count; ++type) {
      if (const auto& length = std::get<TypeSoftenings>(*value).at(type))
        scene.set(fmt::format("{}.{}", key, type_names.at(type)), *length);
    }
  }
  const ExternalForces& now = parameters.external_forces;
  size_milky_way(asked.external_forces.fields, units.physical);
  if (now.force && asked.external_forces.force) take_force(scene, *asked.external_forces.force, *now.force);
  if (std::optional<Nozzle> nozzle = now.nozzle; nozzle != asked.external_forces.nozzle) {
    scene.erase("nozzle");
    if (nozzle) set_properties(scene, "nozzle", properties_of(*nozzle));
  }
  if (asked.external_forces.fields != now.fields) {
    pin_orbit_centres(scene);
    scene.erase("field");
    for (const ExternalField& field : now.fields) append_field(scene, field);
  }
  if (asked.external_forces.obstacles == now.obstacles) return;
  scene.erase("obstacle");
  for (const Obstacle& obstacle : now.obstacles) append_obstacle(scene, obstacle);
}

}  // namespace polyglow
