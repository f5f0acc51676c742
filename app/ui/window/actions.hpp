// What keys and buttons do. One table drives the keys, the buttons and their help.
#pragma once

#include <span>
#include <utility>

#include "app/engine/live/live_run.hpp"

namespace polyglow {

/// What a key or a button asks of the viewer, once.
enum class UserCommand : std::uint8_t {
  reset,
  home,
  face_on,
  edge_on,
  open,
  save,
  still,
  keyframe,
  full_screen,
  dismiss
};

/// What the user has chosen, or asked for in this frame.
struct Choices {
  bool panels_shown = true;
  bool colour_by_worker = false;
  float stops = 0;
  bool reframe = false;
  bool screenshot = false;
  bool quit = false;

  Colouring colouring = Colouring::component;  ///< Unless it is by worker.
  Look look{};
  std::vector<Keyframe> path{};
  bool legend = true;
  bool help = false;
  bool following = false;  ///< The picked particle.
  std::vector<UserCommand> wishes{};
  std::optional<std::vector<std::size_t>> applied_devices{};

  [[nodiscard]] Colouring chosen_colouring() const {
    return colour_by_worker ? Colouring::worker : colouring;
  }
  void colour_by(Colouring chosen) {
    colour_by_worker = chosen == Colouring::worker;
    if (!colour_by_worker && std::exchange(colouring, chosen) != chosen) look.range.reset();
  }
};

struct Action {
  const char* name;
  const char* label;
  int key;  ///< GLFW's code, and any with_control.
  const char* key_name;
  const char* help;
  void (*perform)(LiveRun& run, const LiveStatus& status, Choices& choices);
  bool moves_time = false;  ///< It would upset a recording.
};

std::span<const Action> actions();
const Action& action_named(std::string_view name);

}  // namespace polyglow
