#include "app/cli/setup.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

#include "app/engine/memory_budget.hpp"
#include "app/io/output_file.hpp"
#include "app/io/snapshot_file.hpp"
#include "compute/gravity/solver_choice.hpp"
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

Snapshot read_input(const Options& options) {
  const std::string& name = options.input;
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

bool is_scene(std::string_view name) {
  const auto scenes = built_in_scenes();
  return std::any_of(scenes.begin(), scenes.end(), [&](const Scene& scene) { return scene.name == name; });
}

/// In a cluster, --shares may name the workers of all ranks. This keeps those of one.
void keep_own_shares(WorkerPlan& plan, Cluster& cluster) {
  const std::vector<std::size_t> workers = cluster.gather(std::vector{plan.devices.size()});
  const std::size_t total = std::accumulate(workers.begin(), workers.end(), std::size_t{0});
  if (plan.shares.empty() || plan.shares.size() == plan.devices.size() || workers.size() == 1) return;
  if (plan.shares.size() != total) {
    throw InputError(
        fmt::format("--shares needs one number for each worker of a rank, or of all ranks: {} or {}, not {}",
                    plan.devices.size(), total, plan.shares.size()));
  }
  const auto before = std::span(workers).first(cluster.place().rank);
  const auto own =
      std::span(plan.shares)
          .subspan(std::accumulate(before.begin(), before.end(), std::size_t{0}), plan.devices.size());
  plan.shares = std::vector(own.begin(), own.end());
}

void choose_devices(const Options& options, Cluster& cluster, Setup& setup) {
  setup.devices = list_devices();
  setup.plan = options.plan;
  if (options.all_devices) {
    for (const DeviceInfo& device : setup.devices) setup.plan.devices.push_back(device.index);
  }
  if (setup.plan.devices.empty())
    setup.plan.devices = deal_devices(default_devices(setup.devices), cluster.local_place());
  keep_own_shares(setup.plan, cluster);
  check_plan(setup.plan, setup.devices.size());
}

/// As many particles as take about a hundredth of a second a step, and are quick to make.
std::size_t smooth_count(const Options& options, const Setup& setup) {
  double interactions = 0;
  for (const std::size_t index : std::set(setup.plan.devices.begin(), setup.plan.devices.end())) {
    interactions += 0.012 * setup.devices[index].nominal_rate;
  }
  const bool direct = options.solver == SolverKind::direct || options.precision == Precision::fp64;
  const double count = std::max(std::sqrt(interactions), direct ? 0 : interactions / 10000);
  return static_cast<std::size_t>(round_to_two_digits(std::clamp(count, 2e3, 2e6)));
}

void choose_solver(const Options& options, std::size_t count, Cluster& cluster, Setup& setup) {
  Parameters& parameters = setup.parameters;
  parameters.precision = options.precision;
  parameters.accuracy = options.accuracy;
  // The fastest device of any rank decides, and it is the one that is quickest to choose the direct solver.
  const bool direct =
      cluster.any(faster_solver(count, parameters, setup.devices, setup.plan.devices) == SolverKind::direct);
  parameters.solver = options.solver.value_or(direct ? SolverKind::direct : SolverKind::tree);
  check_memory(count, parameters, setup.plan, setup.devices, cluster);
}

void choose_scales(const Options& options, const Snapshot& input, Parameters& parameters) {
  parameters.gravitational_constant = options.gravitational_constant.value_or(input.gravitational_constant);
  const auto softening = options.softening ? options.softening : input.softening;
  parameters.softening = softening ? *softening : default_softening(input.particles);
  parameters.time_step =
      options.time_step
          ? *options.time_step
          : default_time_step(input.particles, parameters.gravitational_constant, parameters.softening);
}

}  // namespace

std::string scene_names() {
  std::string names;
  for (const Scene& scene : built_in_scenes())
    names += fmt::format("{}{}", names.empty() ? "" : ", ", scene.name);
  return names;
}

Setup set_up(const Options& options, Cluster& cluster) {
  if (cluster.leads()) check_outputs(options);
  Setup setup;
  setup.name = options.input.empty() ? "collision" : fs::path(options.input).filename().string();
  // A bad file is reported before any trouble with drivers, and a scene that cannot fit before it is made.
  if (options.input.empty() || is_scene(options.input)) {
    choose_devices(options, cluster, setup);
    const std::size_t count =
        options.count.value_or(options.input.empty() ? smooth_count(options, setup) : default_scene_count);
    choose_solver(options, count, cluster, setup);
    setup.input = make_scene(setup.name, count, options.seed.value_or(1)).value();
  } else {
    setup.input = read_input(options);
    choose_devices(options, cluster, setup);
    choose_solver(options, setup.input.particles.size(), cluster, setup);
  }
  if (options.until && *options.until < setup.input.time) {
    throw InputError(fmt::format("--until is {}, but the input's clock is already at {}; give a later time",
                                 *options.until, setup.input.time));
  }
  choose_scales(options, setup.input, setup.parameters);
  if (!cluster.leads()) return setup;
  fmt::print(stderr, "{}: {} particles, G = {}, softening = {}, dt = {}, {} solver\n", setup.name,
             setup.input.particles.size(), setup.parameters.gravitational_constant,
             setup.parameters.softening, setup.parameters.time_step, name_of(setup.parameters.solver));
  return setup;
}

}  // namespace polyglow
