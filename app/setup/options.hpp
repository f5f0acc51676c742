#pragma once

#include <string>

#include "app/engine/workers/fault_policy.hpp"
#include "app/engine/workers/placement/worker_plan.hpp"
#include "app/io/scene/scene_file.hpp"
#include "compute/model/analysis/analysis.hpp"
#include "compute/model/cosmology/box_request.hpp"
#include "compute/model/parameters.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

struct PictureSize {
  int width = 0;
  int height = 0;
};

/// The options that override a scene's view.
struct LookOptions {
  std::optional<Colouring> colouring;
  std::string field;  ///< The name that goes with Colouring::field.
  std::optional<ColourMap> map;
  std::optional<glm::dvec2> range;
  std::optional<double> smoothing;
  std::optional<double> slab;
  std::vector<ParticleType> hidden;
  std::optional<bool> edge_on;  ///< If it is false, the view is face-on.
};

/// What a user asks for. Each value has been checked alone, but not against the input or the other values.
/// Each command, and the library, sets only the options that it offers.
struct Options {
  std::string input;
  ReadOptions reading;
  bool isolated = false;  ///< A cosmological input gets physical values, and any input loses its box.
  BoxRequest box;
  std::optional<std::size_t> count;
  std::optional<std::uint64_t> seed;

  WorkerPlan plan;  ///< If it lists no devices, the default ones are used.
  bool all_devices = false;
  std::optional<GlApi> gl;

  Preferences preferences;
  std::optional<std::uint64_t> steps;
  RunTimes times;
  bool only_forces = false;  ///< The command takes no step.

  std::string output;
  WriteOptions writing;
  bool potentials = false;  ///< Snapshots include the potentials.
  bool accelerations = false;
  std::string checkpoint;
  double checkpoint_seconds = 60;
  bool resume = false;
  bool overwrite = false;
  std::string series;
  std::optional<std::uint64_t> series_steps;
  std::string diagnostics;
  std::uint64_t diagnostics_steps = 10;
  bool analyse = false;  ///< The diagnostics have columns for each component.
  AnalysisRequest analysis;
  std::string frame;
  std::optional<PictureSize> size;
  std::string screenshot_folder = ".";
  std::string status_file;
  bool paused = false;
  std::optional<std::size_t> rewind_bytes;
  bool json = false;

  std::string trace;
  double hang_seconds = default_hang_seconds;
  std::vector<std::size_t> unlisted_sharing;

  bool quick = false;
  std::vector<std::string> cases;
  double sustain_seconds = 0;
  std::vector<std::string> compared;
  std::string
      watcher_file;   ///< The file through which a benchmark passes pictures to the window that started it.
  std::string probe;  ///< It describes the one trial that a doctor's child process runs.

  bool plays = false;  ///< The command takes a series of snapshots.
  /// The command can ask the user questions, and can show an input without simulating it.
  bool is_window = false;
  bool is_hosted = false;  ///< Another program takes the steps and the snapshots, whenever it likes.
  std::vector<std::string> more_inputs;
  std::optional<SceneText> scene;  ///< If it is set, it is opened, and `input` is only its name.
  LookOptions look;
  std::string density;
  std::string video;
  std::optional<std::size_t> frames;
  double frames_per_second = 30;
  bool legend = false;

  std::string force;  ///< It names the OpenCL C file of a user's force.
  std::vector<ForceParameter> parameters;
  bool watch = false;
  bool trust = false;  ///< Any code that the input carries may run.
};

}  // namespace polyglow
