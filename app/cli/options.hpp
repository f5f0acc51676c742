#pragma once

#include <string>

#include "app/engine/worker_plan.hpp"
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
  std::optional<std::size_t> count;
  std::optional<std::uint64_t> seed;

  WorkerPlan plan;  ///< With no devices, the default ones.
  bool all_devices = false;
  std::optional<GlApi> gl;

  std::optional<double> gravitational_constant;
  std::optional<double> softening;
  std::optional<double> time_step;
  Precision precision = Precision::fp32;
  std::optional<SolverKind> solver;
  double accuracy = Parameters().accuracy;
  std::optional<std::uint64_t> steps;
  std::optional<double> until;

  std::string output;
  std::string frame;
  std::optional<PictureSize> size;
  std::string screenshot_folder = ".";
  std::string status_file;
  bool paused = false;
  bool json = false;
};

}  // namespace polyglow
