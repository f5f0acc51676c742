// What keys and buttons do. One table drives the keys, the menus, the buttons and their help.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "app/engine/live/live_run.hpp"
#include "app/ui/commands/choices.hpp"

namespace polyglow {

inline constexpr int no_key = 0;

struct Action {
  const char* name;
  const char* label;
  int key;  ///< GLFW's key code, plus with_control if Ctrl must be held, or no_key.
  const char* key_name;
  const char* help;
  void (*perform)(LiveRun& run, const LiveStatus& status, Choices& choices);
  bool moves_time = false;  ///< Its key is ignored during a recording, and in the editor.

  /// Returns the help, with the key.
  [[nodiscard]] std::string tooltip() const;
};

std::span<const Action> actions();
const Action& action_named(std::string_view name);

}  // namespace polyglow
