#include "app/ui/editor/scene_editor.hpp"

#include <utility>

#include "app/engine/failure.hpp"
#include "app/io/scene/scene_writer.hpp"
#include "compute/settings/window_spelling.hpp"

namespace polyglow {
namespace {

/// The user sees no lines of text in the editor, so a message need not name one.
std::string without_line(std::string message) {
  if (message.starts_with("line ")) message.erase(0, message.find(": ") + 2);
  return spell_for_window(message);
}

}  // namespace

void SceneEditor::begin() {
  now_ = {};
  past_.clear();
  undone_.clear();
}

void SceneEditor::enter(const ViewContext& context) {
  context.run.set_paused(true);
  if (now_.edited || can_undo() || can_redo() || (!now_.name.empty() && loaded_by_user_)) return;
  SceneDocument scene(context.input_info.source);
  // A checkpoint brings its own physics.
  if (context.status.landmarks && !context.plays() && context.input_info.first_step == 0)
    take_physics(scene, context.status.parameters, context.input_info.units,
                 context.input_info.gravitational_constant);
  if (!now_.name.empty() && scene == now_.scene) return;
  load(context.input_info.name, scene.source());
  loaded_by_user_ = false;
}

void SceneEditor::load(const std::string& name, const SceneText& source) {
  if (unsaved() && keep_) keep_();
  if (now_.edited) past_.push_back(now_);
  undone_.clear();
  now_ = {name, SceneDocument(source)};
  if (scene().has("component")) now_.chosen.emplace();
  // The files may have changed since they were last read.
  maker_ = std::make_shared<PreviewMaker>();
  preview_ = std::make_shared<const ScenePreview>();
  previewed_.reset();
  in_making_.reset();
  fault_.clear();
  loaded_by_user_ = reframes_ = true;
}

void SceneEditor::edit(const std::function<void(SceneDocument&)>& change, bool joins) {
  SceneDocument changed = scene();
  try {
    change(changed);
  } catch (const std::exception&) {
    refusal_ = current_failure();
    return;
  }
  if (changed == scene()) return;
  if (!joins || past_.empty()) past_.push_back(now_);
  undone_.clear();
  now_.scene = std::move(changed);
  now_.edited = true;
  // An empty scene has no preview, and the last one must not shape what is added next.
  if (scene().size("component") == 0 && !scene().has("input"))
    preview_ = std::make_shared<const ScenePreview>();
  if (now_.chosen && now_.chosen->index >= scene().size(now_.chosen->list_name())) now_.chosen.reset();
}

void SceneEditor::add(const std::function<SceneItem(SceneDocument&, const ScenePreview&)>& change) {
  std::optional<SceneItem> added = now_.chosen;
  edit([&](SceneDocument& changed) { added = change(changed, preview()); });
  now_.chosen = added;
  reframes_ = true;
}

void SceneEditor::add_file(const std::filesystem::path& file) {
  add([&](SceneDocument& changed, const ScenePreview& before) {
    return add_component(changed, before, Model::file, file);
  });
}

void SceneEditor::move_through(std::vector<Version>& from, std::vector<Version>& to) {
  if (from.empty() || view_.dragging()) return;
  reframes_ = reframes_ || from.back().name != now_.name;
  to.push_back(std::exchange(now_, from.back()));
  from.pop_back();
}

void SceneEditor::take_input(const ViewContext& context, Input& input, Area room) {
  Choices& choices = context.choices;
  if (std::exchange(choices.reframe, false) || std::erase(choices.commands, UserCommand::home) > 0)
    view_.reframe();
  if (std::erase(choices.commands, UserCommand::face_on) > 0) view_.look_from({0, 0, 1});
  if (std::erase(choices.commands, UserCommand::edge_on) > 0) view_.look_from({0, -1, 0});
  const bool was_dragging = view_.dragging() && drag_has_edited_;
  drag_has_edited_ = was_dragging;
  if (const auto moved = view_.take_input(input, room, context.ui.em(), scene(), preview(), now_.chosen);
      moved && *moved != scene()) {
    edit([&](SceneDocument& changed) { changed = *moved; }, was_dragging);
    drag_has_edited_ = true;
  }
  // The preview of a drag may have come while the drag still held the component off its orbit.
  if (was_dragging && !view_.dragging()) previewed_.reset();
  input = {};
}

void SceneEditor::draw_picture(const ViewContext& context, Area room) {
  if (!refusal_.empty()) context.messages.warn(std::exchange(refusal_, {}));
  update_preview();
  view_.draw(context, room, scene(), preview(), now_.chosen);
  if (fault_.empty()) return;
  // In the panel, a message would move the control that the user is about to correct.
  const float em = context.ui.em();
  const glm::vec2 corner = glm::vec2(room.corner) + glm::vec2(1.2F, 2.6F) * em;
  ImGui::GetBackgroundDrawList()->AddText(nullptr, 0, {corner.x, corner.y}, colours::amber,
                                          ("It cannot start: " + fault_ + ".").c_str(), nullptr,
                                          static_cast<float>(room.size.x) - 2.4F * em);
}

void SceneEditor::update_preview() {
  try {
    if (std::optional<ScenePreview> made = making_.take(); made && in_making_) take_preview(std::move(*made));
  } catch (const std::exception&) {
    previewed_ = in_making_;
    if (in_making_) fault_ = without_line(current_failure());
  }
  if (making_.running() || previewed_ == now_.scene) return;
  in_making_ = now_.scene;
  making_.start([maker = maker_, source = scene().source()] { return maker->make(source); });
}

void SceneEditor::take_preview(ScenePreview preview) {
  previewed_ = in_making_;
  preview_ = std::make_shared<const ScenePreview>(std::move(preview));
  fault_.clear();
  // The panel was drawn before this preview came.
  Window::wake();
  if (previewed_ != now_.scene) return;
  if (std::exchange(reframes_, false)) view_.reframe();
  for (std::size_t k = 0; k < preview_->parts.size(); ++k) {
    const PartPlacement& placement = preview_->parts[k].placement;
    if (placement.fault.empty()) continue;
    // An edit that leaves a component off its orbit moves it to the nearest place on it.
    if (!now_.edited || view_.dragging()) {
      fault_ = placement.fault;
      continue;
    }
    now_.scene.set(SceneItem{SceneList::component, k}.key("position"), placement.position);
  }
}

std::string SceneEditor::file_name() const {
  const std::filesystem::path name = now_.name;
  return name.extension() == ".toml" ? name.string() : name.stem().string() + "-edited.toml";
}

BackgroundTasks::Task SceneEditor::saver(const std::filesystem::path& path) {
  return [path, source = scene().source(), saved = saved_] {
    write_scene(path, source, std::nullopt, std::nullopt);
    *saved = digest_of(source.text);
    return path.string();
  };
}

}  // namespace polyglow
