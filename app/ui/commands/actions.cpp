#include "app/ui/commands/actions.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

#include "app/ui/window/input_tracker.hpp"

namespace polyglow {
namespace {

using Status = const LiveStatus&;

template <UserCommand Wanted>
void queue_command(LiveRun& /*run*/, Status /*status*/, Choices& choices) {
  choices.commands.push_back(Wanted);
}

template <bool Choices::*Switch>
void toggle(LiveRun& /*run*/, Status /*status*/, Choices& choices) {
  choices.*Switch = !(choices.*Switch);
}

void next_colouring(LiveRun& /*run*/, Status /*status*/, Choices& choices) {
  const auto next =
      static_cast<Colouring>((static_cast<std::size_t>(choices.colouring) + 1) % colouring_names.size());
  const bool wraps = next == Colouring::field && choices.look.field.empty();
  choices.colour_by(next == Colouring::worker ? Colouring::density : wraps ? Colouring::component : next);
}

template <DragTool Tool>
void toggle_tool(LiveRun& /*run*/, Status /*status*/, Choices& choices) {
  choices.tool = choices.tool == Tool ? DragTool::orbit : Tool;
}

constexpr std::array table{
    Action{"pause", "Pause", GLFW_KEY_SPACE, "Space", "Pause or resume",
           [](LiveRun& run, Status status, Choices&) { run.set_paused(!status.paused); }, true},
    Action{"step", "Step", GLFW_KEY_S, "S", "Take one step",
           [](LiveRun& run, Status, Choices&) { run.step_once(); }, true},
    Action{"reset", "Reset", GLFW_KEY_R, "R", "Go back to the start", queue_command<UserCommand::reset>,
           true},
    Action{"previous", "Go back", GLFW_KEY_LEFT, "Left", "Go to the state or snapshot before",
           [](LiveRun& run, Status status, Choices&) {
             if (!status.playing) return run.go_to_neighbour(false);
             run.set_paused(true);
             run.seek(std::ceil(status.playhead) - 1);
           },
           true},
    Action{"next", "Go forward", GLFW_KEY_RIGHT, "Right", "Go to the next one, or take a step",
           [](LiveRun& run, Status status, Choices&) {
             status.playing ? run.step_once() : run.go_to_neighbour(true);
           },
           true},
    Action{"undo", "Undo", GLFW_KEY_Z | with_control, "Ctrl+Z", "Undo a change of physics, or an edit",
           queue_command<UserCommand::undo>},
    Action{"redo", "Redo", GLFW_KEY_Y | with_control, "Ctrl+Y", "Make an undone edit again",
           queue_command<UserCommand::redo>},
    Action{"box", "Box", GLFW_KEY_X, "X", "Drag a box round particles to tag them",
           toggle_tool<DragTool::box>},
    Action{"sphere", "Sphere", GLFW_KEY_O, "O", "Drag out a sphere to tag its particles",
           toggle_tool<DragTool::sphere>},
    Action{"frame", "Fit", GLFW_KEY_F, "F", "Keep the particles in view", toggle<&Choices::reframe>},
    Action{"face-on", "Face-on", GLFW_KEY_T, "T", "Look down on the disk in view",
           queue_command<UserCommand::face_on>},
    Action{"edge-on", "Edge-on", GLFW_KEY_E, "E", "Look along the disk in view",
           queue_command<UserCommand::edge_on>},
    Action{"forwards", "Fly forwards", GLFW_KEY_UP, "Up", "Fly forwards",
           queue_command<UserCommand::fly_forwards>},
    Action{"backwards", "Fly backwards", GLFW_KEY_DOWN, "Down", "Fly backwards",
           queue_command<UserCommand::fly_backwards>},
    Action{"home", "The scene's own view", GLFW_KEY_HOME, "Home", "Go back to the scene's own view",
           queue_command<UserCommand::home>},
    Action{"follow", "Follow the picked particle", GLFW_KEY_G, "G", "Follow the picked particle",
           toggle<&Choices::following>},
    Action{"colouring", "Colour by the next quantity", GLFW_KEY_V, "V", "Colour by the next quantity",
           next_colouring},
    Action{"colour", "Colour by worker", GLFW_KEY_C, "C", "Show which worker owns each particle",
           toggle<&Choices::colour_by_worker>},
    Action{"legend", "Legend", GLFW_KEY_L, "L", "Hide or show the time and the scales",
           toggle<&Choices::legend>},
    Action{"open", "Open…", GLFW_KEY_O | with_control, "Ctrl+O", "Open a file or a folder",
           queue_command<UserCommand::open>},
    Action{"save", "Save…", GLFW_KEY_S | with_control, "Ctrl+S", "Save the state, the scene or a map",
           queue_command<UserCommand::save>},
    Action{"still", "Save a still", GLFW_KEY_P, "P", "Save a large picture",
           queue_command<UserCommand::still>},
    Action{"keyframe", "Add a keyframe", GLFW_KEY_K, "K", "Add this view to the camera path",
           queue_command<UserCommand::keyframe>},
    Action{"screenshot", "Screenshot with rates", GLFW_KEY_F12, "F12", "Save the picture with its rates",
           [](LiveRun&, Status, Choices& choices) { choices.screenshot = true; }},
    Action{"quick benchmark", "Quick benchmark", no_key, "",
           "Time the small cases, on each device in use and on all together",
           queue_command<UserCommand::quick_benchmark>, true},
    Action{"full benchmark", "Full benchmark", no_key, "", "Time every case, which takes some minutes",
           queue_command<UserCommand::full_benchmark>, true},
    Action{"benchmark results", "Benchmark results", GLFW_KEY_B, "B", "Show and compare benchmark results",
           queue_command<UserCommand::benchmark_results>, true},
    Action{"panels", "Panels", GLFW_KEY_TAB, "Tab", "Hide or show all but the picture",
           toggle<&Choices::panels_shown>},
    Action{"full screen", "Full screen", GLFW_KEY_F11, "F11", "Fill the screen, or leave it",
           queue_command<UserCommand::full_screen>},
    Action{"help", "Mouse and keys", GLFW_KEY_F1, "F1", "Hide or show the list of controls",
           toggle<&Choices::help>},
    Action{"dismiss", "Close", GLFW_KEY_ESCAPE, "Esc", "Close what is open",
           queue_command<UserCommand::dismiss>},
    Action{"quit", "Quit", GLFW_KEY_Q, "Q", "Quit",
           [](LiveRun&, Status, Choices& choices) { choices.quit = true; }},
};

}  // namespace

std::span<const Action> actions() {
  return table;
}

std::string Action::tooltip() const {
  return key == no_key ? help : std::string(help) + " (" + key_name + ")";
}

const Action& action_named(std::string_view name) {
  const auto* found =
      std::find_if(table.begin(), table.end(), [&](const Action& action) { return action.name == name; });
  return table.at(static_cast<std::size_t>(found - table.begin()));
}

}  // namespace polyglow
