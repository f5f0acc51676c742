#include "app/ui/editor/item_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <glm/gtc/color_space.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "app/ui/editor/key_controls.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

template <typename Kind, std::size_t Count>
Kind kind_named(const std::array<std::string_view, Count>& names, const std::optional<std::string>& name) {
  return static_cast<Kind>(std::ranges::find(names, name.value_or("")) - names.begin());
}

/// A galaxy is edited by the masses of its three parts, which then take the place of its total.
void split_galaxy_mass(SceneDocument& scene, SceneItem item, const ScenePart& full) {
  if (full.model != Model::galaxy) return;
  for (const PartKey& key : part_keys()) {
    if (key.key.ends_with("_mass") && key.applies(full) && !scene.has(item.key(key.key)))
      scene.set(item.key(key.key), *(full.*key.member));
  }
  scene.erase(item.key("mass"));
}

void draw_numbers(const ViewContext& context, const KeyControls& keys, SceneItem item,
                  const ScenePart& full) {
  const SceneDocument& scene = context.editor.scene();
  for (const PartKey& key : part_keys()) {
    if (key.key == "least_mass" && has_key(full.model, "binary_fraction"))
      keys.choice("mass_function", "Mass function", "The particles become stars of unequal masses", "equal",
                  std::span(mass_function_names).subspan(1));
    const bool of_galaxy = full.model == Model::galaxy && key.key.ends_with("mass");
    if (!key.applies(full) || (of_galaxy && key.key == "mass" && !scene.has(item.key("mass")))) continue;
    const std::optional<double>& usual = full.*key.member;
    keys.number(key.key, key.label, key.help, usual ? short_number(*usual) : "automatic",
                [&](SceneDocument& changed) {
                  if (of_galaxy && key.key != "mass") split_galaxy_mass(changed, item, full);
                });
  }
}

void draw_centre_choice(const ViewContext& context, const KeyControls& keys, SceneItem item, OrbitKind kind) {
  const SceneDocument& scene = context.editor.scene();
  std::vector<std::string> centres;
  centres.reserve(item.index + 1);
  for (std::size_t k = 0; k < item.index; ++k) centres.push_back(title_of(scene, {SceneList::component, k}));
  if (scene.has("field") && kind != OrbitKind::elements) centres.emplace_back("the fields");
  std::size_t about = context.editor.preview().scene.parts[item.index].about.value_or(item.index);
  if (!text_combo(context.ui,
                  keys.row("orbit.about", "About", "An earlier component, or the centre of the fields"),
                  about, centres))
    return;
  context.editor.edit([&](SceneDocument& changed) {
    changed.set(item.key("orbit.about"), about == item.index ? SceneValue(std::string("fields"))
                                                             : SceneValue(static_cast<double>(about + 1)));
  });
}

void draw_orbit(const ViewContext& context, const KeyControls& keys, SceneItem item) {
  SceneEditor& editor = context.editor;
  constexpr std::array<std::string_view, 4> kinds{"none", "circular", "by-pericentre", "by-elements"};
  const std::size_t offered = item.index > 0 ? kinds.size() : editor.scene().has("field") ? 3 : 1;
  const OrbitKind kind = orbit_kind(editor.scene(), item);
  auto chosen = static_cast<std::size_t>(kind);
  if (offered > 1 && chosen < offered &&
      combo(context.ui,
            keys.row(
                "orbit", "Orbit",
                "It sets the velocity. A circular orbit suits all the gravity at the component's position"),
            chosen, std::span(kinds).first(offered)))
    return editor.edit([&](SceneDocument& scene) {
      set_orbit(scene, editor.valid_preview(), item.index, static_cast<OrbitKind>(chosen));
    });
  if (kind == OrbitKind::none) return;
  draw_centre_choice(context, keys, item, kind);
  if (kind == OrbitKind::pericentre)
    keys.number("orbit.pericentre", "Pericentre", "The least distance from the centre of its orbit",
                "needed");
  if (kind == OrbitKind::elements)
    keys.number("orbit.semi_major_axis", "Semi-major axis", "Half of the long axis of its ellipse", "needed");
  if (kind != OrbitKind::circular)
    keys.number("orbit.eccentricity", "Eccentricity", "0 is a circle, and 1 is just unbound", "0");
  keys.number("orbit.inclination", "Inclination", "In degrees. Beyond 90, it goes clockwise about z", "0");
  if (kind != OrbitKind::elements) return;
  keys.number("orbit.node", "Node", "The longitude of the ascending node, in degrees", "0");
  keys.number("orbit.periapsis", "Periapsis", "The longitude of periapsis, in degrees", "0");
  keys.number("orbit.longitude", "Longitude", "The mean longitude, in degrees", "0");
}

void draw_placement(const ViewContext& context, const KeyControls& keys, SceneItem item, Model model) {
  const OrbitKind kind = orbit_kind(context.editor.scene(), item);
  keys.vector("position", kind == OrbitKind::elements ? "Offset" : "Position", "Or drag it in the picture",
              {});
  if (kind == OrbitKind::none || context.editor.scene().has(item.key("velocity")))
    keys.vector("velocity", "Velocity", "It is added to that of any orbit", {});
  draw_orbit(context, keys, item);
  if (model == Model::point) return;
  const auto complete = [&](SceneDocument& scene) {
    if (scene.has(item.key("rotation"))) return;
    scene.set(item.key("rotation.axis"), glm::dvec3(1, 0, 0));
    scene.set(item.key("rotation.degrees"), 0.0);
  };
  if (double degrees = context.editor.scene().get<double>(item.key("rotation.degrees")).value_or(0);
      number_field(context.ui,
                   keys.row("rotation.degrees", "Turned by", "In degrees. Or drag a ring in the picture"),
                   degrees))
    context.editor.edit([&](SceneDocument& scene) {
      complete(scene);
      scene.set(item.key("rotation.degrees"), degrees);
    });
  keys.vector("rotation.axis", "About the axis", "The turn is anticlockwise as seen from its tip", {1, 0, 0},
              complete);
}

void draw_colour(const ViewContext& context, const KeyControls& keys, SceneItem item) {
  glm::vec3 colour = context.editor.preview().scene.setting.view_settings.colours.at(item.index);
  row_label(context.ui, "Colour");
  if (!colour_square(context.ui, keys.row("colour", "", "Black gives the usual colours"), colour)) return;
  const glm::ivec3 bytes = glm::round(255.0F * glm::convertLinearToSRGB(colour));
  // The colours that one drag in the picker passes are undone together.
  context.editor.edit(
      [&](SceneDocument& scene) {
        bytes == glm::ivec3(0)
            ? scene.erase(item.key("colour"))
            : scene.set(item.key("colour"), fmt::format("#{:02x}{:02x}{:02x}", bytes.r, bytes.g, bytes.b));
      },
      ImGui::IsMouseDown(0) && !ImGui::IsMouseClicked(0));
}

void draw_component_keys(const ViewContext& context, const KeyControls& keys, SceneItem item) {
  const SceneDocument& scene = context.editor.scene();
  const auto model = kind_named<Model>(model_names, scene.get<std::string>(item.key("model")));
  if (model == Model::box) {
    const SpectrumShape usual;
    keys.number("sigma_8", "Sigma 8", "The amplitude of the linear spectrum today",
                short_number(usual.sigma_8));
    keys.number("spectral_index", "Spectral index", "The slope of the primordial spectrum",
                short_number(usual.spectral_index));
    return keys.number("omega_baryon", "Omega baryon", "It shapes the built-in transfer function", "usual");
  }
  if (model == Model::file) {
    keys.words("file", "File", "A snapshot, whose path may start from the scene's folder", "needed");
    keys.words("columns", "Columns", "The names of a table's columns, with commas between them",
               "as in the file");
  }
  // The defaults come from the preview, which may not have a new component yet.
  const ScenePreview& preview = context.editor.preview();
  if (item.index >= preview.parts.size() || preview.scene.parts[item.index].model != model) return;
  draw_placement(context, keys, item, model);
  const ScenePart& full = preview.parts[item.index].placement.full;
  draw_numbers(context, keys, item, full);
  if (full.generated()) {
    keys.number("count", "Particles", "Without a number, it has a share of the scene's", "a share",
                [&](SceneDocument& changed) { changed.erase(item.key("share")); });
    if (!scene.has(item.key("count")))
      keys.number("share", "Share", "Its share of the scene's particles, beside those of the others", "1");
  }
  keys.choice("type", "Type", "One type for all of its particles", "its-own", type_names);
  draw_colour(context, keys, item);
  ImGui::SameLine();
  keys.flag("tracers", "Tracers", "Its particles have no mass");
}

}  // namespace

void draw_item_panel(const ViewContext& context, SceneItem item) {
  const SceneDocument& scene = context.editor.scene();
  const KeyControls keys(context, item.key(""), item.control());
  if (item.list == SceneList::obstacle) {
    Obstacle usual{kind_named<Shape>(shape_names, scene.get<std::string>(item.key("shape")))};
    return keys.properties(properties_of(usual));
  }
  keys.words("name", "Name", "Labels and panels show it", title_of(scene, item));
  if (item.list == SceneList::component) return draw_component_keys(context, keys, item);
  ExternalField usual{field_model_named(scene.get<std::string>(item.key("model")).value_or(""))};
  keys.properties(properties_of(usual));
}

}  // namespace polyglow
