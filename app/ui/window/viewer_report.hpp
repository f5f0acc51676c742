#pragma once

#include <map>

#include "app/engine/live/live_run.hpp"
#include "app/ui/monitor/monitor_state.hpp"

namespace polyglow {

/// The centre of the visible part of each control, in the window's coordinates, by name.
using ControlPlaces = std::map<std::string, glm::vec2>;

/// The state of the benchmark's screen.
struct BenchmarkReport {
  std::string text{};  ///< What the last benchmark is doing, or how it ended.
  std::string
      page{};  ///< It is "running", "results", "comparison" or "card", or empty if the screen is closed.
  bool timing = false;
  std::vector<double> rates{};
  std::uint64_t pictures = 0;
  std::string results{};  ///< The text that Copy would give.
  std::string notice{};
};

/// The state of the scene editor.
struct EditorReport {
  std::string scene;   ///< The text of the scene as it is now.
  std::string fault;   ///< Why it cannot start, or nothing.
  bool drawn = false;  ///< The picture and the fault are those of this text.
};

/// What the window showed when it was last redrawn. The status file is written from it.
struct ViewerReport {
  std::string name;                ///< The input's name.
  std::vector<std::string> notes;  ///< What was assumed in reading the input.
  std::string opening;             ///< The name of a file that is being read.
  std::string opening_failure;
  LiveStatus run;
  View view;  ///< The view of the picture on show.
  std::uint64_t picture_step = 0;
  std::uint64_t pictures = 0;
  std::uint64_t redraws = 0;
  double camera_seconds = 0;  ///< The time from the last change of view until it was on the screen.
  std::string screenshot;     ///< The path of the last screenshot or still that was saved.
  ControlPlaces controls;
  std::vector<std::string> incidents{};
  BenchmarkReport benchmark{};
  const MonitorState* monitor = nullptr;  ///< It lasts as long as the viewer.
  std::string compiling_for{};
  std::vector<std::string> clipped{};
  bool tab_scrolls = false;
  std::uint64_t swaps = 0;         ///< The redraws that reached the screen.
  double opening_progress = -1;    ///< It runs from 0 to 1, and is negative if it is not known.
  std::uint64_t input_redraw = 0;  ///< The number of the last redraw that had input. Three more follow it.
  double picture_time = 0;
  std::optional<Reading> picked{};
  std::string picked_name{};
  std::optional<BodyOrbit> orbit{};      ///< That of the picked particle.
  std::vector<std::size_t> tags{};       ///< The number of particles of each.
  std::optional<EditorReport> editor{};  ///< It is set while the editor is open.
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
