// What keys and buttons do. One table drives the keys, the buttons and their help.
#pragma once

#include <span>

#include "app/engine/live_run.hpp"

namespace polyglow {

/// What the user has chosen, or asked for in this frame.
struct Choices {
  bool panels_shown = true;
  bool colour_by_worker = false;
  float stops = 0;
  bool reframe = false;
  bool screenshot = false;
  bool quit = false;
};

struct Action {
  const char* name;
  const char* label;
  int key;  ///< GLFW's code.
  const char* key_name;
  const char* help;
  void (*perform)(LiveRun& run, const LiveStatus& status, Choices& choices);
};

std::span<const Action> actions();
const Action& action_named(std::string_view name);

}  // namespace polyglow
