#include "app/ui/editor/editor_panel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "app/ui/editor/item_panel.hpp"
#include "app/ui/editor/key_controls.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/widgets/wording.hpp"
#include "compute/settings/setting_table.hpp"
#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

void draw_editor_buttons(const ViewContext& context) {
  SceneEditor& editor = context.editor;
  ImGui::BeginDisabled(!editor.fault().empty());
  if (context.ui.button("start edited", "Start", "Replace the present run with this scene",
                        ButtonKind::primary))
    editor.start(context);
  ImGui::EndDisabled();
  ImGui::SameLine();
  context.action_button("save");
  ImGui::SameLine();
  ImGui::BeginDisabled(!editor.can_undo());
  context.action_button("undo");
  ImGui::EndDisabled();
  ImGui::SameLine();
  ImGui::BeginDisabled(!editor.can_redo());
  context.action_button("redo");
  ImGui::EndDisabled();
}

void draw_adding(const ViewContext& context) {
  SceneEditor& editor = context.editor;
  constexpr std::array models{Model::galaxy, Model::disk,   Model::plummer, Model::king, Model::hernquist,
                              Model::nfw,    Model::sphere, Model::ring,    Model::point};
  std::vector<std::string_view> names{"a component or a file"};
  for (const Model model : models) names.push_back(model_names.at(static_cast<std::size_t>(model)));
  names.emplace_back("file");
  std::size_t chosen = 0;
  if (combo(context.ui, {"add component", "Add", "It starts at rest, beside the others"}, chosen, names)) {
    if (chosen > models.size()) return context.choices.commands.push_back(UserCommand::add_file);
    editor.add([&](SceneDocument& scene, const ScenePreview& preview) {
      return add_component(scene, preview, models.at(chosen - 1));
    });
  }
  names = {"a field or an obstacle"};
  names.insert(names.end(), analytic_field_names.begin(), analytic_field_names.end());
  names.insert(names.end(), shape_names.begin(), shape_names.end());
  chosen = 0;
  if (!combo(context.ui, {"add field", " ", "It starts at about the size of the scene"}, chosen, names))
    return;
  editor.add([&](SceneDocument& scene, const ScenePreview& preview) {
    return chosen <= analytic_field_names.size()
               ? add_field(scene, preview, field_model_named(names[chosen]))
               : add_obstacle(scene, preview, static_cast<Shape>(chosen - 1 - analytic_field_names.size()));
  });
}

void draw_item_list(const ViewContext& context) {
  SceneEditor& editor = context.editor;
  const SceneDocument scene = editor.scene();
  if (scene.has("input"))
    faint_text(
        "The scene takes its particles from the input as they are. Adding a component makes that input the "
        "first.");
  for (const SceneItem item : items_of(scene)) {
    if (list_item(context.ui, item.control(), title_of(scene, item), item == editor.chosen()))
      editor.choose(item);
  }
  if (!editor.preview().scene.is_lattice()) draw_adding(context);
}

void draw_chosen(const ViewContext& context, SceneItem item) {
  SceneEditor& editor = context.editor;
  section(title_of(editor.scene(), item).c_str());
  if (context.ui.button("duplicate", "Duplicate", "Add a copy of it"))
    return editor.add([&](SceneDocument& scene, const ScenePreview& preview) {
      return duplicate_item(scene, preview, item);
    });
  ImGui::SameLine();
  if (context.ui.button("remove item", "Remove", "Take it out of the scene"))
    return editor.edit([&](SceneDocument& scene) { remove_item(scene, editor.valid_preview(), item); });
  draw_item_panel(context, item);
}

void draw_units(const ViewContext& context) {
  using System = std::array<std::string_view, 4>;
  constexpr System keys{"units.length", "units.mass", "units.velocity", "units.time"};
  constexpr std::array<System, 5> systems{{{},
                                           {"kpc", "1e10 Msun", "km/s", ""},
                                           {"pc", "Msun", "km/s", ""},
                                           {"au", "Msun", "", "yr"},
                                           {"m", "kg", "", "s"}}};
  const SceneDocument& scene = context.editor.scene();
  const auto title = [](const auto& system) {
    return system[0].empty() ? std::string("none")
                             : fmt::format("{}, {}, {}{}", system[0], system[1], system[2], system[3]);
  };
  std::array<std::string, 4> now;
  std::ranges::transform(keys, now.begin(), [&](std::string_view key) {
    return scene.get<std::string>(std::string(key)).value_or("");
  });
  std::vector<std::string> titles;
  std::ranges::transform(systems, std::back_inserter(titles), title);
  auto chosen = static_cast<std::size_t>(std::ranges::find(titles, title(now)) - titles.begin());
  if (chosen == titles.size()) titles.push_back(title(now));
  if (!text_combo(context.ui, {"scene units", "Units", "The numbers stay as they are, and get this meaning"},
                  chosen, titles) ||
      chosen >= systems.size())
    return;
  context.editor.edit([&](SceneDocument& changed) {
    changed.erase("units");
    for (std::size_t k = 0; k < keys.size(); ++k) {
      if (const std::string_view unit = systems.at(chosen).at(k); !unit.empty())
        changed.set(std::string(keys.at(k)), std::string(unit));
    }
  });
}

void draw_whole_scene(const ViewContext& context) {
  const SceneDocument& scene = context.editor.scene();
  const KeyControls keys(context, "", "scene");
  if (!scene.has("input")) {
    keys.number("count", "Particles", "The number that the components share. 1e6 is a million",
                std::to_string(default_scene_count));
    keys.number("seed", "Seed", "Another seed gives other particles of the same system", "1");
    draw_units(context);
  }
  keys.time("run.until", "Until", "The time at which the run ends, such as 30 or 2 Gyr", "no end");
  if (scene.has("box")) {
    keys.number("box", "Box", "The side of the periodic box", "needed");
    for (const CosmologyValue& value : cosmology_values)
      keys.number("cosmology." + std::string(value.name), as_label(value.name).c_str(),
                  "A parameter of its cosmology", "usual");
  } else if (!scene.has("input")) {
    keys.flag("recentre", "Bring the centre of mass to rest", "It is then at the origin");
  }
  if (!scene.has("nozzle")) return;
  section("Nozzle");
  Nozzle usual;
  KeyControls(context, "nozzle.", "nozzle").properties(properties_of(usual));
}

void draw_solver(const ViewContext& context) {
  const KeyControls keys(context, "solver.", "solver");
  for (const Setting& setting : setting_table()) {
    const std::string help = spell_for_window(setting.help);
    const char* label = setting.control.label;
    const std::string usual = setting.fallback.empty() ? setting.default_words() : "automatic";
    if (setting.key == "dt") {
      keys.time(setting.scene_key, label, help.c_str(), usual);
    } else if (setting.type() == SettingType::number) {
      keys.number(setting.scene_key, label, help.c_str(), usual);
    } else if (setting.type() != SettingType::number_by_type) {
      keys.choice(setting.scene_key, label, help.c_str(), "automatic", setting.choices);
    } else {
      for (const std::string_view type : type_names)
        keys.number(fmt::format("{}.{}", setting.scene_key, type), fmt::format("Softening: {}", type).c_str(),
                    help.c_str(), "automatic");
    }
  }
}

}  // namespace

void draw_editor_panel(const ViewContext& context) {
  draw_editor_buttons(context);
  draw_item_list(context);
  if (const std::optional<SceneItem> item = context.editor.chosen()) draw_chosen(context, *item);
  ImGui::Spacing();
  if (fold(context.ui, {"fold scene", "The whole scene", "Its particles, units and end"}))
    draw_whole_scene(context);
  if (fold(context.ui, {"fold solver", "Physics", "What is left empty is chosen when the scene starts"}))
    draw_solver(context);
}

}  // namespace polyglow
