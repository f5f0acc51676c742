#include <fmt/core.h>

#include "app/cli/commands.hpp"
#include "app/cli/interruption.hpp"
#include "app/cli/outputs.hpp"
#include "app/cli/overseeing.hpp"
#include "app/cli/recorder.hpp"
#include "app/cli/setup.hpp"
#include "app/cli/summary.hpp"
#include "app/engine/failure.hpp"
#include "app/engine/watchdog.hpp"
#include "app/io/output_file.hpp"
#include "app/ui/viewer.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// A file that was dropped on the window is read on a thread of its own, while the run goes on.
class Opener {
 public:
  /// `command` is the window's own command line.
  explicit Opener(const Options& command) : command_(command) {}

  /// Call it after each redraw. Returns the file's setup, once that is ready.
  std::optional<Setup> poll(Viewer& viewer, const WorkerPlan& plan) {
    if (!opening_.valid()) {
      if (const auto path = viewer.take_dropped()) start(*path, plan, viewer);
      return std::nullopt;
    }
    if (!ready_) return std::nullopt;
    try {
      return opening_.get();
    } catch (const std::exception&) {
      viewer.tell_of_opening({}, current_failure());
      return std::nullopt;
    }
  }

 private:
  void start(const std::string& path, const WorkerPlan& plan, Viewer& viewer) {
    viewer.tell_of_opening(std::filesystem::path(path).filename().string(), {});
    // The first input's physics and outputs are its own. The devices stay.
    Options options;
    options.input = path;
    options.plan = plan;
    options.unlisted_sharing = command_.unlisted_sharing;
    ready_ = false;
    opening_ = std::async(std::launch::async, [this, options] {
      const std::shared_ptr<void> done(nullptr, [this](void*) {
        ready_ = true;
        Viewer::wake();
      });
      Setup setup = set_up(options, lone_process());
      check_inputs_are_safe(command_, setup.files);
      return setup;
    });
  }

  const Options& command_;
  std::atomic<bool> ready_ = false;
  std::future<Setup> opening_;
};

void write_status(const std::string& path, const ViewerReport& report) {
  if (path.empty()) return;
  OutputFile file(path);
  file.write(viewer_json(report));
  file.commit();
}

/// Shows one input to its end, and writes its outputs. Returns the input that takes its place, if any.
std::optional<Setup> show_run(Setup setup, const Options& options, Viewer& viewer, Opener& opener,
                              Oversight oversight) {
  viewer.begin(setup.name, setup.notes, setup.input.staging);
  const std::uint64_t first_step = setup.input.restart ? setup.input.restart->course.clock.step : 0;
  Recorder recorder(options);
  const std::stop_source quitting;
  oversight.quitting = quitting.get_token();
  oversight.rescue = [&](const Capture& capture) { return recorder.rescue(capture); };
  oversight.on_incident = [&viewer, warn = oversight.on_incident](const Incident& incident) {
    warn(incident);
    viewer.tell_of_incident(incident.words());
  };
  LiveRun run(
      [&setup, &oversight, screen = viewer.screen()] {
        return std::make_unique<Simulation>(std::move(setup.input), setup.parameters, setup.devices,
                                            setup.plan, screen, lone_process(), oversight);
      },
      {options.steps ? std::optional(first_step + *options.steps) : std::nullopt, options.until},
      options.paused, Viewer::wake, [&](Simulation& simulation) { recorder.record(simulation, {}); });

  std::optional<Setup> next;
  viewer.show(run, [&](const ViewerReport& report) {
    next = opener.poll(viewer, report.run.plan.devices.empty() ? setup.plan : report.run.plan);
    write_status(options.status_file, report);
    return next.has_value();
  });

  if (!next) viewer.hide();
  quitting.request_stop();

  const double rate = run.status().steps_per_second;
  const std::unique_ptr<Simulation> simulation = run.finish();
  if (const std::string overflow = run.status().overflow; !overflow.empty())
    fmt::print(stderr, "warning: {}\n", overflow);
  recorder.finish(*simulation);
  if (!options.frame.empty()) write_png(options.frame, viewer.final_picture(*simulation));
  if (options.json)
    print_summary(*simulation, {simulation->measure(), rate > 0 ? 1 / rate : 0, simulation->force_error()},
                  true);
  return next;
}

}  // namespace

void window_command(const Options& options, Cluster& cluster) {
  if (cluster.place().size > 1)
    throw InputError("the window runs in one process; under mpirun, use 'polyglow run' with --frame");
  Setup first = set_up(options, cluster);
  const PictureSize size = options.size.value_or(PictureSize());
  const auto viewer = make_spared<Viewer>(ViewerSettings{.devices = first.devices,
                                                         .api = options.gl,
                                                         .width = size.width,
                                                         .height = size.height,
                                                         .screenshot_folder = options.screenshot_folder});
  const Interruption interruption([&] { viewer->close(); });
  Opener opener(options);
  Options later;
  later.status_file = options.status_file;
  oversee(options, first.devices, cluster, [&](const Oversight& oversight) {
    for (auto next = show_run(std::move(first), options, *viewer, opener, oversight); next;)
      next = show_run(std::move(*next), later, *viewer, opener, oversight);
  });
}

}  // namespace polyglow
