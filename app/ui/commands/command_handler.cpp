#include "app/ui/commands/command_handler.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include <utility>

#include "app/ui/editor/scene_editor.hpp"
#include "app/ui/panels/panels.hpp"
#include "app/ui/panels/record_panel.hpp"
#include "app/ui/run/simulation_calls.hpp"

namespace polyglow {
namespace {

/// Each press or repeat of a key moves the camera by this part of its distance from the target.
constexpr double flight_per_key = 0.01;

}  // namespace

void CommandHandler::handle(const ViewContext& context, Input& input) {
  Choices& choices = context.choices;
  picker_.poll(context);
  if (!input.dropped.empty() && !benchmark_.take_drop(context, input.dropped))
    context.opening.request({input.dropped});
  for (const int key : input.keys) press_key(context, key);
  const Area room = picture_room(context, window_.size());
  if (choices.editing) context.editor.take_input(context, input, room);
  selector_.take_drag(context, input, pane_.fitted(room));
  if (input.moves_camera()) choices.path_preview.reset();
  if (input.pan != glm::dvec2(0) || choices.reframe) choices.following = false;
  if (std::exchange(choices.reframe, false)) context.rig.reframe();
  if (input.click && context.frame)
    picker_.click(context, pane_.fitted(room), *input.click, input.double_click);
  for (const UserCommand command : std::exchange(choices.commands, {})) execute(context, command);
}

void CommandHandler::press_key(const ViewContext& context, int key) const {
  // Keys belong to a text field that has the caret. The file dialog takes all of them but Escape.
  if (dialog_.shown() ? key != GLFW_KEY_ESCAPE : ImGui::GetIO().WantTextInput) return;
  // Writing a screenshot would take time from a benchmark that is running.
  const bool works_on_benchmark = key == GLFW_KEY_ESCAPE || key == GLFW_KEY_F11 || key == GLFW_KEY_Q ||
                                  (key == GLFW_KEY_F12 && !benchmark_.running());
  if (benchmark_.shown() && !works_on_benchmark) return;
  for (const Action& action : actions()) {
    if (action.key == key && key != no_key && context.allows(action))
      action.perform(context.run, context.status, context.choices);
  }
}

void CommandHandler::execute(const ViewContext& context, UserCommand command) {
  std::vector<Keyframe>& path = context.choices.path;
  switch (command) {
    case UserCommand::reset:
      unsaved_.keep_state(context);
      return context.run.reset();
    case UserCommand::home:
      context.choices.following = false;
      return context.rig.go_home();
    case UserCommand::face_on:
    case UserCommand::edge_on:
      if (context.status.sample)
        context.rig.turn_to_disk(*context.status.sample, command == UserCommand::edge_on);
      return;
    case UserCommand::fly_forwards:
    case UserCommand::fly_backwards:
      context.choices.following = false;
      context.choices.path_preview.reset();
      return context.rig.fly(command == UserCommand::fly_forwards ? flight_per_key : -flight_per_key);
    case UserCommand::undo:
      if (context.choices.editing) return context.editor.undo();
      if (!context.frame_capture.recording()) context.run.undo();
      return;
    case UserCommand::redo:
      if (context.choices.editing) context.editor.redo();
      return;
    case UserCommand::add_file:
      return dialog_.start_choosing(
          [&editor = context.editor](const std::filesystem::path& file) { editor.add_file(file); });
    case UserCommand::export_tagged:
      return dialog_.start_saving(context, SaveKind::tagged);
    case UserCommand::open:
      context.opening.dismiss_failure();
      return dialog_.start_opening();
    case UserCommand::save:
      context.opening.dismiss_failure();
      return dialog_.start_saving(context);
    case UserCommand::still:
      return stills_.take_still(context);
    case UserCommand::keyframe:
      if (!context.rig.camera()) return;
      add_keyframe(path, *context.rig.camera());
      return context.messages.inform(
          fmt::format("Added keyframe {}, {:g} s into the video", path.size(), path.back().seconds));
    case UserCommand::full_screen:
      return window_.set_full_screen(!window_.full_screen());
    case UserCommand::quick_benchmark:
    case UserCommand::full_benchmark:
      dialog_.close();
      return benchmark_.start(context, {command == UserCommand::quick_benchmark});
    case UserCommand::benchmark_results:
      dialog_.close();
      return benchmark_.show_results(context);
    case UserCommand::dismiss:
      return dismiss_topmost(context);
  }
}

void CommandHandler::dismiss_topmost(const ViewContext& context) {
  if (Interface::close_menus()) return;
  if (benchmark_.shown()) return benchmark_.go_back();
  if (dialog_.shown()) return dialog_.close();
  if (std::exchange(context.choices.help, false)) return;
  if (std::exchange(context.choices.tool, DragTool::orbit) != DragTool::orbit) return;
  if (!context.opening.failure().empty() || !context.messages.error().empty()) {
    context.opening.dismiss_failure();
    return context.messages.dismiss();
  }
  if (!context.frame || !context.frame->info->watched) return window_.set_full_screen(false);
  context.choices.following = false;
  release_picked_particle(context.run);
}

}  // namespace polyglow
