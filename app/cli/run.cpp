#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/interruption.hpp"
#include "app/cli/setup.hpp"
#include "app/cli/summary.hpp"
#include "app/engine/offscreen.hpp"
#include "app/io/csv.hpp"
#include "app/io/png.hpp"
#include "compute/device/stopwatch.hpp"

namespace polyglow {
namespace {

constexpr std::uint64_t default_steps = 100;
constexpr double progress_seconds = 5;

/// Takes all the steps, unless stopped, and returns the seconds of a warm one.
double take_steps(Simulation& simulation, const Options& options, const std::stop_token& stop) {
  const auto advance = [&](std::uint64_t most) {
    if (options.until) return simulation.advance_towards(*options.until, most, stop);
    return simulation.advance(std::min(most, options.steps.value_or(default_steps) - simulation.step()),
                              stop);
  };
  // Drivers finish compiling a kernel at its first launch.
  if (advance(1) == 0) return 0;
  double seconds = simulation.seconds_per_step();
  const Stopwatch warm;
  for (Stopwatch quiet; advance(UINT64_MAX) > 0;) {
    seconds = warm.seconds() / static_cast<double>(simulation.step() - 1);
    if (quiet.seconds() < progress_seconds || !simulation.cluster().leads()) continue;
    fmt::print(stderr, "step {}, time {:.6g}\n", simulation.step(), simulation.time());
    quiet = {};
  }
  return seconds;
}

}  // namespace

void run_command(const Options& options, Cluster& cluster) {
  Setup setup = set_up(options, cluster);
  // A forced path is tried even if nothing is drawn, since one that cannot work is an error.
  std::optional<Offscreen> offscreen;
  if (!options.frame.empty() || options.plan.interop)
    offscreen.emplace(options.gl, setup.devices[setup.plan.devices[0]]);
  Simulation simulation(std::move(setup.input), setup.parameters, setup.devices, setup.plan,
                        offscreen ? std::optional(offscreen->screen()) : std::nullopt, cluster);

  const std::stop_source stop;
  const Interruption interruption([&] { stop.request_stop(); });
  Outcome outcome;
  outcome.seconds_per_step = take_steps(simulation, options, stop.get_token());
  // Merely drawing or converting a large input needs no direct sum. The tree is quick, and shapes the
  // picture.
  const bool only_writing = simulation.step() == 0 && !(options.frame.empty() && options.output.empty());
  if (options.json || !only_writing || setup.parameters.solver == SolverKind::tree) {
    outcome.totals = simulation.measure(stop.get_token());
    outcome.force_error = simulation.force_error(stop.get_token());
  }

  if (!options.output.empty()) {
    // Only the leader makes a copy of the particles.
    simulation.collect();
    if (cluster.leads()) write_csv(options.output, simulation.collected_particles());
  }
  if (!options.frame.empty()) {
    const auto [width, height] = options.size.value_or(PictureSize{1920, 1080});
    const Surface& picture = offscreen->render(simulation, automatic_view(simulation, width, height));
    if (cluster.leads()) write_png(options.frame, {width, height, read_pixels(picture)});
  }
  print_summary(simulation, outcome, options.json);
  if (cluster.any(stop.stop_requested())) {
    throw std::runtime_error(
        fmt::format("interrupted; the outputs hold the state at step {}", simulation.step()));
  }
}

}  // namespace polyglow
