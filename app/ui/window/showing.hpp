#pragma once

#include "app/io/scene/scene_file.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// What the window knows of its input.
struct Showing {
  std::string name;
  std::vector<std::string> notes{};  ///< What was assumed about it.
  ViewSettings view_settings{};
  InputUnits units{};
  std::vector<std::filesystem::path> files{};   ///< That it is read from, and that nothing may replace.
  std::vector<std::filesystem::path> series{};  ///< The snapshots that it plays, or none.
  SceneText source{};
  std::optional<double> steps_per_second{};  ///< A limit to start with.
  std::uint64_t first_step = 0;
  bool saves_state = false;  ///< The command line names a file for the last state.
};

/// What the user asked to open: files, or a scene under that one name.
struct OpenRequest {
  std::vector<std::string> paths;
  std::optional<SceneText> scene{};
};

}  // namespace polyglow
