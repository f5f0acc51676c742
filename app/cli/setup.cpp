#include "app/cli/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "app/io/output_file.hpp"
#include "app/io/snapshot_file.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/scenes.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

void check_outputs(const Options& options) {
  const auto check_kind = [](const char* option, const fs::path& path, const std::set<fs::path>& extensions,
                             const char* wanted) {
    if (extensions.contains(path.extension())) return;
    throw InputError(fmt::format("{} cannot write '{}' files; end the name in {}", option,
                                 path.extension().string(), wanted));
  };
  check_kind("--output", options.output, {"", ".csv", ".CSV", ".txt"}, ".csv");
  check_kind("--frame", options.frame, {"", ".png", ".PNG"}, ".png");
  std::set<fs::path> seen;
  for (const std::string& output : {options.output, options.frame, options.status_file}) {
    if (output.empty()) continue;
    check_output(output, options.input);
    if (!seen.insert(fs::absolute(output).lexically_normal()).second) {
      throw InputError(fmt::format("'{}' is named for two outputs; give each its own file", output));
    }
  }
}

Snapshot load(const Options& options, const std::string& name, std::size_t scene_count) {
  if (auto scene = make_scene(name, options.count.value_or(scene_count), options.seed.value_or(1))) {
    return std::move(*scene);
  }
  std::error_code unknown;
  if (!fs::exists(name, unknown) && !unknown) {
    throw InputError(
        fmt::format("there is no file '{}'; give a snapshot or a scene: {}", name, scene_names()));
  }
  if (options.count || options.seed) {
    throw InputError(
        fmt::format("--count and --seed are for built-in scenes; leave them out to open '{}'", name));
  }
  return read_snapshot(name);
}

void choose_devices(const Options& options, Setup& setup) {
  setup.devices = list_devices();
  setup.plan = options.plan;
  if (options.all_devices) {
    for (const DeviceInfo& device : setup.devices) setup.plan.devices.push_back(device.index);
  }
  if (setup.plan.devices.empty()) setup.plan.devices = default_devices(setup.devices);
  check_plan(setup.plan, setup.devices.size());
}

/// As many particles as take about a hundredth of a second a step.
std::size_t smooth_count(const Setup& setup) {
  double rate = 0;
  for (const std::size_t index : std::set(setup.plan.devices.begin(), setup.plan.devices.end())) {
    rate += setup.devices[index].nominal_rate;
  }
  return 1000 * static_cast<std::size_t>(std::max(std::round(std::sqrt(0.012 * rate) / 1000), 2.0));
}

Parameters choose_parameters(const Options& options, const Snapshot& input) {
  Parameters parameters{.precision = options.precision};
  parameters.gravitational_constant = options.gravitational_constant.value_or(input.gravitational_constant);
  const auto softening = options.softening ? options.softening : input.softening;
  parameters.softening = softening ? *softening : default_softening(input.particles);
  parameters.time_step =
      options.time_step
          ? *options.time_step
          : default_time_step(input.particles, parameters.gravitational_constant, parameters.softening);
  return parameters;
}

}  // namespace

std::string scene_names() {
  std::string names;
  for (const Scene& scene : built_in_scenes())
    names += fmt::format("{}{}", names.empty() ? "" : ", ", scene.name);
  return names;
}

Setup set_up(const Options& options) {
  check_outputs(options);
  Setup setup;
  // A bad file is reported before any trouble with drivers.
  if (options.input.empty()) {
    choose_devices(options, setup);
    setup.name = "collision";
    setup.input = load(options, setup.name, smooth_count(setup));
  } else {
    setup.name = fs::path(options.input).filename().string();
    setup.input = load(options, options.input, default_scene_count);
    choose_devices(options, setup);
  }
  if (options.until && *options.until < setup.input.time) {
    throw InputError(fmt::format("--until is {}, but the input's clock is already at {}; give a later time",
                                 *options.until, setup.input.time));
  }
  setup.parameters = choose_parameters(options, setup.input);
  fmt::print(stderr, "{}: {} particles, G = {}, softening = {}, dt = {}\n", setup.name,
             setup.input.particles.size(), setup.parameters.gravitational_constant,
             setup.parameters.softening, setup.parameters.time_step);
  return setup;
}

}  // namespace polyglow
