#include <fmt/format.h>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/output/progress.hpp"
#include "app/cli/output/summary.hpp"
#include "app/cli/results/output_files.hpp"
#include "app/cli/results/recorder.hpp"
#include "app/cli/startup/fault_reporting.hpp"
#include "app/cli/startup/interruption.hpp"
#include "app/cli/startup/setup.hpp"
#include "app/engine/frames/annotations.hpp"
#include "app/engine/frames/offscreen.hpp"
#include "app/engine/live/force_watch.hpp"
#include "app/engine/simulation.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/media/legend.hpp"
#include "app/io/reports/density_file.hpp"

namespace polyglow {
namespace {

constexpr std::uint64_t default_steps = 100;

void reload_force(ForceWatch& watch, Simulation& simulation) {
  if (!watch.poll(simulation)) return;
  remember_force(simulation.parameters());
  if (!simulation.cluster().is_root()) return;
  if (watch.compile_error().empty())
    return print_status("reloaded the force at step {}\n", simulation.step());
  print_status("warning: {}\nThe last good version runs on.\n", watch.compile_error());
}

/// Takes all the steps, unless stopped, and returns their timing, which leaves out the first step.
Outcome take_steps(Simulation& simulation, const Options& options, const Setup& setup, Recorder& recorder,
                   const std::stop_token& stop) {
  const std::optional<double> until = setup.schedule.until;
  const std::uint64_t last_step = setup.first_step + options.steps.value_or(default_steps);
  simulation.set_backwards(setup.backwards);
  const auto steps_left = [&] {
    return until ? simulation.clock().until(*until) / simulation.parameters().time_step
                 : static_cast<double>(last_step - std::min(simulation.step(), last_step));
  };
  ForceWatch watch(simulation.parameters());
  const auto advance = [&](std::uint64_t most) -> std::size_t {
    if (options.watch) reload_force(watch, simulation);
    if (!recorder.record(simulation, stop)) return 0;
    most = std::min(most, recorder.steps_to_next(simulation.step()));
    if (!until) most = std::min(most, static_cast<std::uint64_t>(steps_left()));
    const std::optional<double> next = setup.schedule.series.next_stop(simulation.clock(), until);
    return next ? simulation.advance_towards(*next, most, stop) : simulation.advance(most, stop);
  };
  const double all = steps_left();
  const double start = simulation.time();
  // Drivers finish compiling a kernel at its first launch.
  if (advance(1) == 0) return {};
  Outcome outcome{.totals = {}, .seconds_per_step = simulation.statistics().seconds_per_step};
  const std::uint64_t untimed = simulation.statistics().particle_steps;
  const Stopwatch warm;
  for (Progress progress; advance(UINT64_MAX) > 0;) {
    const double timed = std::max(static_cast<double>(simulation.steps_taken()) - 1, 1.0);
    outcome.seconds_per_step = warm.seconds() / timed;
    // With block steps, the work of a step changes as the system does.
    if (simulation.parameters().adaptive())
      outcome.particle_steps_per_step =
          static_cast<double>(simulation.statistics().particle_steps - untimed) / timed;
    // Steps may have been shortened since the start.
    const Clock& clock = simulation.clock();
    const double done =
        until ? clock.span(start, clock.time) / clock.span(start, *until) : 1 - steps_left() / all;
    if (simulation.cluster().is_root())
      progress.show(clock.logarithmic
                        ? fmt::format("step {}, z = {:.2f}", clock.step, redshift_at(clock.time))
                        : fmt::format("step {}, time {:.6g}", clock.step, clock.time),
                    done, steps_left() * outcome.seconds_per_step);
  }
  return outcome;
}

void write_pictures(Simulation& simulation, Offscreen& offscreen, const Options& options,
                    const InputUnits& units) {
  const auto [width, height] = options.size.value_or(PictureSize{1920, 1080});
  const bool leads = simulation.cluster().is_root();
  View view = automatic_view(simulation, width, height);
  const bool fitting = view.colouring == Colouring::projected_density && !view.look.range;
  if (!options.density.empty() || fitting) {
    const DensityMap map = offscreen.project(simulation, view);
    if (fitting) view.look.range = fit_range(map);
    if (leads && !options.density.empty()) {
      write_density(options.density, map);
      print_status("{}: mass per area, with pixels {:.9g} wide\n", options.density, map.pixel);
    }
  }
  if (options.frame.empty()) return;
  Image image{width, height, read_pixels(offscreen.render(simulation, view))};
  if (options.legend)
    image = with_legend(std::move(image),
                        {units, simulation.time(), view.camera.span(), view.colouring, view.look,
                         annotations_of(view, *simulation.inspector().frame_info(), units)});
  if (leads) write_png(options.frame, image);
}

void run(Setup& setup, const Options& options, Cluster& cluster, FaultPolicy fault_policy) {
  const std::stop_source stop;
  const Interruption interruption([&] { stop.request_stop(); });
  Recorder recorder(options, EarlierResults(options, setup, cluster),
                    setup.first_step != step_of(setup.input), setup.schedule.series);
  // A buffer path that --interop forces is tried even if nothing is drawn, since one that cannot work is an
  // error.
  KeptIfHung<Offscreen> offscreen;
  const bool drawing = !options.frame.empty() || !options.density.empty();
  const InputUnits units = units_of(setup.input);
  if (drawing || options.plan.interop)
    offscreen = make_kept_if_hung<Offscreen>(options.gl, setup.devices[setup.plan.devices[0]]);
  fault_policy.quitting = stop.get_token();
  fault_policy.rescue = [&](const Capture& capture) { return recorder.rescue(capture); };
  Simulation simulation(std::move(setup.input), setup.parameters, setup.devices, setup.plan,
                        offscreen ? std::optional(offscreen->screen()) : std::nullopt, cluster, fault_policy);

  Outcome outcome;
  try {
    outcome = take_steps(simulation, options, setup, recorder, stop.get_token());
    simulation.check_errors(stop.get_token());
  } catch (const Inaccurate& error) {
    const std::optional<Capture> capture = simulation.capture();
    const std::string saved = capture ? recorder.rescue(*capture) : "";
    // Only the root reports this, since a failure of another rank would end it before it has saved the run.
    if (!cluster.is_root()) return;
    throw std::runtime_error(fmt::format("{}. {}", error.what(), saved));
  }
  recorder.finish(simulation);
  // Merely drawing or converting a large input needs no direct sum. The tree is quick, and gives the picture
  // its smoothing lengths.
  const bool only_writing = simulation.steps_taken() == 0 && (drawing || !options.output.empty());
  if (options.json || !only_writing || traits_of(setup.parameters.solver).smoothing_lengths) {
    outcome.totals = simulation.measure(stop.get_token());
    outcome.force_error = simulation.force_error(stop.get_token());
  }
  if (drawing) write_pictures(simulation, *offscreen, options, units);
  // An energy that is computed from comoving values with no box has no meaning.
  const bool only_shown = units.cosmology && !setup.parameters.box.periodic();
  if (only_shown) outcome = {};
  if (options.json || !only_shown) print_summary(simulation, outcome, options.json);
  if (cluster.any(stop.stop_requested())) {
    throw std::runtime_error(fmt::format(
        "interrupted; the outputs hold the state at step {}{}", simulation.step(),
        options.checkpoint.empty() ? "" : fmt::format(". To go on, run '{}'", options.checkpoint)));
  }
}

}  // namespace

void run_command(const Options& options, Cluster& cluster) {
  defer_closed_pipe();
  const std::list<OutputLock> locks = cluster.is_root() ? lock_outputs(options) : std::list<OutputLock>();
  Setup setup = set_up(options, cluster);
  with_fault_reporting(options, setup.devices, cluster, [&](FaultPolicy fault_policy) {
    run(setup, options, cluster, std::move(fault_policy));
  });
}

}  // namespace polyglow
