#include "app/ui/scene_panel.hpp"

#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>

#include "app/io/scene_writer.hpp"
#include "app/ui/widgets.hpp"
#include "compute/model/generators.hpp"

namespace polyglow {
namespace {

/// A built-in scene starts with a comment that describes it.
std::string description_of(std::string_view text) {
  std::string words;
  for (; text.starts_with("# "); text.remove_prefix(text.find('\n') + 1))
    words += text.substr(1, text.find('\n') - 1);
  return words.empty() ? words : words.substr(1);
}

void positive_field(Interface& ui, const Row& row, std::optional<double>& value, double usual) {
  double typed = value.value_or(usual);
  if (number_field(ui, row, typed) && typed > 0) value = typed;
}

void vector_fields(Interface& ui, const Row& row, glm::dvec3& vector) {
  std::array parts{vector.x, vector.y, vector.z};
  if (number_fields(ui, row, parts)) vector = {parts[0], parts[1], parts[2]};
}

void draw_part(Interface& ui, ScenePart& part, const std::string& name, bool placed) {
  positive_field(ui, {name + " mass", "Mass", "Of all of it"}, part.mass,
                 part.model == Model::galaxy ? galaxy_mass : 1);
  positive_field(ui, {name + " radius", "Radius", "Its scale length"}, part.radius,
                 part.model == Model::plummer ? plummer_radius : 1);
  if (part.model == Model::sphere)
    slider(ui,
           {name + " heat", "Virial ratio", "Its kinetic over its binding energy; 0.5 is near equilibrium"},
           part.virial_ratio, {0, 1}, "%.2f");
  if (!placed) return;
  vector_fields(ui, {name + " position", "Position", "Of its centre"}, part.position);
  vector_fields(ui, {name + " velocity", "Velocity", "Of its centre"}, part.velocity);
  const glm::dquat turn = glm::quat_cast(part.rotation);
  double degrees = glm::degrees(glm::angle(turn));
  if (slider(ui,
             {name + " tilt", "Tilt", "From the plane of the orbit. Beyond 90, it spins against the orbit"},
             degrees, {0.1, 179.9}, "%.0f degrees", ImGuiSliderFlags_NoRoundToFormat))
    part.rotation = glm::mat3_cast(glm::angleAxis(glm::radians(degrees), glm::axis(turn)));
}

void draw_recent(const ViewContext& context) {
  section("Files");
  context.action_button("open");
  ImGui::SameLine();
  faint_text("or drop files or a folder here");
  int number = 0;
  for (const std::string& name : context.settings.recent) {
    if (list_item(context.ui, fmt::format("recent {}", number++),
                  std::filesystem::path(name).filename().string(), false, name.c_str()))
      context.to_open = {{name}};
  }
}

}  // namespace

void ScenePanel::draw(const ViewContext& context) {
  Interface& ui = context.ui;
  draw_recent(context);
  section("Built in");
  if (combo(ui, {"scene", "Scene", "A system to make anew"}, chosen_, built_in_scenes) || !scene_) {
    const std::size_t count = scene_ && !own_count_ ? scene_->scene.count
                              : context.status.count > 1000 && context.status.sources == context.status.count
                                  ? context.status.count
                                  : default_scene_count;
    scene_ = built_in_scene(built_in_scenes.at(chosen_));
    own_count_ = scene_->scene.count != default_scene_count;
    if (!own_count_) scene_->scene.count = count;
  }
  faint_text(description_of(scene_->source.text));
  if (ui.button("start scene", "Start", "Replace the present run with this scene, as set below"))
    context.to_open = {{std::string(built_in_scenes.at(chosen_))},
                       edited(scene_->source, scene_->scene, true)};
  ImGui::SameLine();
  if (ui.button("usual scene", "Back to the usual values", "Undo the changes below")) scene_.reset();
  if (scene_) draw_parameters(ui);
}

void ScenePanel::draw_parameters(Interface& ui) {
  Scene& scene = scene_->scene;
  if (std::ranges::none_of(scene.parts, &ScenePart::shares)) return;
  auto count = static_cast<double>(scene.count);
  if (number_field(ui, {"count", "Particles", "In all. 1e6 is a million"}, count))
    scene.count = static_cast<std::size_t>(std::clamp<double>(count, 1, max_particles));
  auto seed = static_cast<double>(scene.seed);
  if (number_field(ui, {"seed", "Seed", "Another gives other particles of the same system"}, seed))
    scene.seed = static_cast<std::uint64_t>(std::clamp(seed, 0.0, 1e9));
  if (scene.parts.size() > 2) return;
  for (std::size_t part = 0; part < scene.parts.size(); ++part) {
    if (scene.parts.size() > 1)
      faint_text(
          fmt::format("{} {}", scene.parts[part].model == Model::galaxy ? "Galaxy" : "Component", part + 1));
    draw_part(ui, scene.parts[part], fmt::format("part {}", part + 1), scene.parts.size() > 1);
  }
}

}  // namespace polyglow
