#include "app/ui/panels/scene_panel.hpp"

#include <fmt/format.h>

#include <glm/gtc/quaternion.hpp>

#include "app/io/scene/scene_writer.hpp"
#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/widgets/widgets.hpp"
#include "app/ui/widgets/wording.hpp"

namespace polyglow {
namespace {

/// Returns the opening comment of a built-in scene, which describes it.
std::string description_of(std::string_view text) {
  std::string content;
  for (; text.starts_with("# "); text.remove_prefix(text.find('\n') + 1))
    content += text.substr(1, text.find('\n') - 1);
  return content.empty() ? content : content.substr(1);
}

void draw_recent(const ViewContext& context) {
  section("Files");
  context.action_button("open");
  ImGui::SameLine();
  faint_text("or drop files or a folder on the window");
  int number = 0;
  for (const std::string& name : context.settings.recent) {
    if (list_item(context.ui, fmt::format("recent {}", number++),
                  std::filesystem::path(name).filename().string(), false, name.c_str()))
      context.opening.request({{name}});
  }
}

void draw_scene_values(Interface& ui, Scene& scene) {
  if (std::ranges::none_of(scene.parts, &ScenePart::shares)) return;
  auto count = static_cast<double>(scene.count);
  if (number_field(ui, {"count", "Particles", "The number in the whole scene. 1e6 is a million"}, count))
    scene.count = static_cast<std::size_t>(std::clamp<double>(count, 1, max_particles));
  auto seed = static_cast<double>(scene.seed);
  if (number_field(ui, {"seed", "Seed", "Another seed gives other particles of the same system"}, seed))
    scene.seed = static_cast<std::uint64_t>(std::clamp(seed, 0.0, 1e9));
}

}  // namespace

bool ScenePanel::draw(const ViewContext& context) {
  Interface& ui = context.ui;
  const bool double_clicked = draw_thumbnails(ui);
  if (!scenes_.contains(chosen_)) {
    const LiveStatus& status = context.status;
    if (last_count_ == 0)
      last_count_ =
          status.count > 1000 && status.sources == status.count ? status.count : default_scene_count;
    Scene& fresh =
        scenes_.emplace(chosen_, built_in_scene(built_in_scenes.at(chosen_)).value()).first->second.scene;
    if (fresh.count == default_scene_count) fresh.count = last_count_;
  }
  LoadedScene& loaded = scenes_.at(chosen_);
  section(as_label(built_in_scenes.at(chosen_)).c_str());
  faint_text(description_of(loaded.source.text));
  const std::string name(built_in_scenes.at(chosen_));
  const auto as_set = [&] { return with_count(loaded.source, loaded.scene.count, loaded.scene.seed); };
  if (ui.button("start scene", "Start", "Replace the present run with this scene, as set below",
                ButtonKind::primary) ||
      double_clicked)
    context.opening.request({{name}, as_set()});
  ImGui::SameLine();
  const bool edits =
      ui.button("edit scene", "Edit", "Change its components, fields and settings before it starts");
  if (edits) context.editor.load(name, as_set());
  ImGui::SameLine();
  const bool undone = ui.button("usual scene", "Restore the defaults", "Undo the changes below");
  const std::size_t count = loaded.scene.count;
  draw_scene_values(ui, loaded.scene);
  if (loaded.scene.count != count) last_count_ = loaded.scene.count;
  if (undone) {
    scenes_.erase(chosen_);
    last_count_ = 0;
  }
  draw_recent(context);
  draw_kept(context);
  return edits;
}

bool ScenePanel::draw_thumbnails(Interface& ui) {
  const float em = ui.em();
  const float gap = em / 3;
  const std::size_t columns = room_across() > 22 * em ? 4 : 3;
  const float width =
      std::floor((room_across() - gap * static_cast<float>(columns - 1)) / static_cast<float>(columns));
  const glm::vec2 size(width, std::round(0.66F * width));
  bool double_clicked = false;
  for (std::size_t scene = 0; scene < built_in_scenes.size(); ++scene) {
    const std::string name(built_in_scenes.at(scene));
    if (thumbnails_.size() == scene) thumbnails_.push_back(embedded_texture(name));
    if (scene % columns > 0) ImGui::SameLine(0, gap);
    const glm::vec2 corner = cursor_place();
    if (clickable_area(ui, "scene " + name, size + glm::vec2(0, 1.2F * em),
                       "Click to set it up, or double-click to start it"))
      chosen_ = scene;
    const bool hovered = ImGui::IsItemHovered();
    double_clicked |= hovered && scene == chosen_ && ImGui::IsMouseDoubleClicked(0);
    thumbnails_[scene].draw(corner, size, em / 4);
    ImGui::GetWindowDrawList()->AddRect({corner.x, corner.y}, {corner.x + size.x, corner.y + size.y},
                                        scene == chosen_ ? colours::blue
                                        : hovered        ? colours::faint
                                                         : colours::field,
                                        em / 4, 0, scene == chosen_ ? em / 8 : 1);
    const FontScope minor = ui.use_font(Font::minor);
    text_at(corner + glm::vec2(0, size.y + em / 8), as_label(name),
            scene == chosen_ ? colours::text : colours::faint, width);
  }
  return double_clicked;
}

void ScenePanel::draw_kept(const ViewContext& context) {
  if (!since_listing_ || since_listing_->seconds() > 0.5) {
    kept_ = kept_files();
    since_listing_.emplace();
  }
  section("Kept work");
  check_box(context.ui,
            {"keep work", "Keep what I leave unsaved",
             "Save it automatically before a reset, another input or quitting"},
            context.settings.keeps_work);
  int number = 0;
  for (const KeptFile& file : kept_) {
    const std::string_view stamp = file.stamp;
    const std::string content =
        fmt::format("{}-{} {}:{}  {}, {}", stamp.substr(4, 2), stamp.substr(6, 2), stamp.substr(9, 2),
                    stamp.substr(11, 2), file.input, file.scene ? "as edited" : "step " + grouped(file.step));
    const std::string path = file.path().string();
    if (list_item(context.ui, fmt::format("kept {}", number++), content, false, path.c_str()))
      context.opening.request({{path}});
  }
}

}  // namespace polyglow
