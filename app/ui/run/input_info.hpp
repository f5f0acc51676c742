#pragma once

#include "app/io/scene/scene_file.hpp"
#include "compute/model/units/display_units.hpp"

namespace polyglow {

/// What the window knows about the input that it shows.
struct InputInfo {
  std::string name;
  std::vector<std::string> notes{};  ///< What was assumed in reading it.
  ViewSettings view_settings{};
  InputUnits units{};
  std::vector<std::filesystem::path> files{};  ///< The files that it is read from. Nothing may replace them.
  /// The snapshots that are played. It is empty for a simulation.
  std::vector<std::filesystem::path> series{};
  SceneText source{};
  std::optional<double> steps_per_second{};  ///< The speed limit to start with, if any.
  std::size_t count = 0;                     ///< The number of particles.
  std::uint64_t first_step = 0;
  bool saves_state = false;                         ///< The command line names a file for the final state.
  double gravitational_constant = 1;                ///< The input's own, which the run may have changed.
  double box_side = 0;                              ///< That of a periodic box, or 0.
  std::shared_ptr<const FileFields> file_fields{};  ///< It is null if the input has no other fields.
};

}  // namespace polyglow
