#pragma once

#include <map>

#include "app/engine/live/live_run.hpp"

namespace polyglow {

/// The centre of each control that is on show, in the window's coordinates, by name.
using ControlPlaces = std::map<std::string, glm::vec2>;

/// What the window showed when it was last redrawn.
struct ViewerReport {
  std::string name;                ///< Of the input.
  std::vector<std::string> notes;  ///< What was assumed about it.
  std::string opening;             ///< The name of a file that is being read.
  std::string opening_failure;
  LiveStatus run;
  View view;  ///< Of the picture.
  std::uint64_t picture_step = 0;
  std::uint64_t pictures = 0;
  std::uint64_t redraws = 0;
  double camera_seconds = 0;  ///< From the last change of view to its being on the screen.
  std::string screenshot;     ///< The last one saved.
  ControlPlaces controls;
  std::vector<std::string> incidents{};
  std::string benchmark{};         ///< What the last one is doing, or how it ended.
  double opening_progress = -1;    ///< Below 0 if it is not known.
  std::uint64_t input_redraw = 0;  ///< The last that had any input. Three more follow it.
  double picture_time = 0;
  std::optional<Reading> picked{};
  std::size_t snapshots = 0;
  std::size_t keyframes = 0;
  bool recording = false;
  std::size_t frames_recorded = 0;
  bool minimised = false;
  bool full_screen = false;
  std::string news{};
  std::string trouble{};
  std::string asking{};  ///< The code that the user is being asked to trust.
};

}  // namespace polyglow
