#pragma once

#include <string>

#include "app/engine/worker_plan.hpp"
#include "app/io/loaded.hpp"
#include "compute/model/parameters.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

struct PictureSize {
  int width = 0;
  int height = 0;
};

/// The command line, checked for form. Each command reads the options that it offers.
struct Options {
  std::string input;
  ReadOptions reading;
  std::optional<std::size_t> count;
  std::optional<std::uint64_t> seed;

  WorkerPlan plan;  ///< With no devices, the default ones.
  bool all_devices = false;
  std::optional<GlApi> gl;

  std::optional<double> gravitational_constant;
  std::optional<double> softening;
  Preferences preferences;
  std::optional<std::uint64_t> steps;
  std::optional<double> until;

  std::string output;
  WriteOptions writing;
  bool potentials = false;  ///< In snapshots.
  bool accelerations = false;
  std::string checkpoint;
  double checkpoint_seconds = 60;
  std::string series;
  std::uint64_t series_steps = 100;
  std::string diagnostics;
  std::uint64_t diagnostics_steps = 10;
  std::string frame;
  std::optional<PictureSize> size;
  std::string screenshot_folder = ".";
  std::string status_file;
  bool paused = false;
  bool json = false;
};

}  // namespace polyglow
