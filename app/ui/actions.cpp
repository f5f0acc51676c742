#include "app/ui/actions.hpp"

#include <GLFW/glfw3.h>

#include <algorithm>

namespace polyglow {
namespace {

using Status = const LiveStatus&;

constexpr std::array table{
    Action{"pause", "Pause", GLFW_KEY_SPACE, "Space", "Pause or resume",
           [](LiveRun& run, Status status, Choices&) { run.set_paused(!status.paused); }},
    Action{"step", "Step", GLFW_KEY_S, "S", "Take one step",
           [](LiveRun& run, Status, Choices&) { run.step_once(); }},
    Action{"reset", "Reset", GLFW_KEY_R, "R", "Go back to the start",
           [](LiveRun& run, Status, Choices&) { run.reset(); }},
    Action{"frame", "Frame", GLFW_KEY_F, "F", "Keep the particles in view",
           [](LiveRun&, Status, Choices& choices) { choices.reframe = true; }},
    Action{"colour", "Colour by worker", GLFW_KEY_C, "C", "Colour by worker or by component",
           [](LiveRun&, Status, Choices& choices) { choices.colour_by_worker = !choices.colour_by_worker; }},
    Action{"screenshot", "Save benchmark screenshot", GLFW_KEY_F12, "F12", "Save the picture with its rates",
           [](LiveRun&, Status, Choices& choices) { choices.screenshot = true; }},
    Action{"panels", "Panels", GLFW_KEY_TAB, "Tab", "Hide or show the panels",
           [](LiveRun&, Status, Choices& choices) { choices.panels_shown = !choices.panels_shown; }},
    Action{"quit", "Quit", GLFW_KEY_Q, "Q", "Quit",
           [](LiveRun&, Status, Choices& choices) { choices.quit = true; }},
};

}  // namespace

std::span<const Action> actions() {
  return table;
}

const Action& action_named(std::string_view name) {
  const auto* found =
      std::find_if(table.begin(), table.end(), [&](const Action& action) { return action.name == name; });
  return table.at(static_cast<std::size_t>(found - table.begin()));
}

}  // namespace polyglow
