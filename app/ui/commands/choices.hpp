#pragma once

#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "app/ui/run/input_info.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// What a key or a button asks the CommandHandler to do, once.
enum class UserCommand : std::uint8_t {
  reset,
  home,
  face_on,
  edge_on,
  fly_forwards,
  fly_backwards,
  undo,
  redo,
  open,
  add_file,
  save,
  export_tagged,
  still,
  keyframe,
  full_screen,
  quick_benchmark,
  full_benchmark,
  benchmark_results,
  dismiss
};

/// What is drawn over a still, in the order of the Record tab's list.
enum class StillOverlay : std::uint8_t { none, legend, panels };

/// What a drag in the picture does.
enum class DragTool : std::uint8_t { orbit, box, sphere };

/// The state of the window's controls. Keys and panels change it, on the main thread.
struct Choices {
  // These belong to the open input, and begin() sets them.
  float stops = 0;                             ///< They are added to the automatic exposure.
  Colouring colouring = Colouring::component;  ///< It applies unless colour_by_worker is set.
  bool colour_by_worker = false;
  Look look;
  std::vector<Keyframe> path;
  std::optional<Stopwatch> path_preview;  ///< It runs while the camera flies along the path.
  bool following = false;                 ///< The camera follows the picked particle.
  TagLook tags;
  DragTool tool = DragTool::orbit;
  bool tags_dark_matter = false;  ///< Selections take dark matter too, where there is anything else.
  bool speed_limited = false;
  float speed_limit = 60;  ///< It is in steps per second.

  // These stay from one input to the next.
  bool panels_shown = true;
  bool legend = true;
  bool help = false;
  bool editing = false;      ///< The picture shows the scene in the editor, and not the run.
  bool frame_guide = false;  ///< The picture has the shape of the video.
  StillOverlay still_overlay = StillOverlay::none;

  // These are requests, which are cleared when they are carried out.
  bool reframe = false;
  bool screenshot = false;
  bool quit = false;
  std::vector<UserCommand> commands;
  std::optional<std::vector<std::size_t>>
      applied_devices;  ///< They are to be remembered once they are in use.

  /// Sets the controls for a new input.
  void begin(const ViewSettings& view, std::optional<double> steps_per_second) {
    stops = static_cast<float>(view.exposure);
    colouring = view.colouring;
    colour_by_worker = view.colour_by_worker;
    look = view.look;
    path = view.path;
    path_preview.reset();
    following = false;
    tags = {};
    tool = DragTool::orbit;
    speed_limited = steps_per_second.has_value();
    speed_limit = static_cast<float>(steps_per_second.value_or(60));
  }
  /// Writes the view settings that the controls decide.
  void save(ViewSettings& view) const {
    view.exposure = stops;
    view.colouring = colouring;
    view.colour_by_worker = colour_by_worker;
    view.look = look;
    view.path = path;
  }

  [[nodiscard]] Colouring chosen_colouring() const {
    return colour_by_worker ? Colouring::worker : colouring;
  }
  /// Choosing another quantity discards the colour range, which was in the units of the last.
  void colour_by(Colouring chosen) {
    colour_by_worker = chosen == Colouring::worker;
    if (!colour_by_worker && std::exchange(colouring, chosen) != chosen) look.range.reset();
  }
};

}  // namespace polyglow
