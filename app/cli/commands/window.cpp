#include <fmt/ranges.h>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/commands/opener.hpp"
#include "app/cli/commands/window_status.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/output/summary.hpp"
#include "app/cli/results/output_files.hpp"
#include "app/cli/results/recorder.hpp"
#include "app/cli/startup/fault_reporting.hpp"
#include "app/cli/startup/interruption.hpp"
#include "app/engine/workers/watchdog.hpp"
#include "app/io/files/output_file.hpp"
#include "app/ui/files/remembered_devices.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

/// An input, and the options that go with it.
struct ShownInput {
  Setup setup;
  Options options;
};
/// Returns what to show instead if an input's workers cannot start.
using Fallback = std::function<ShownInput()>;

void write_status(const std::string& path, const ViewerReport& report) {
  if (path.empty()) return;
  OutputFile file(path);
  file.write(viewer_json(report));
  file.commit();
}

InputInfo input_info_of(const Setup& setup, const Options& options) {
  const Snapshot& input = setup.input;
  InputInfo input_info{setup.name,  setup.notes,  input.view_settings, units_of(input),
                       setup.files, setup.series, setup.source};
  input_info.count = input.count();
  input_info.gravitational_constant = input.gravitational_constant;
  input_info.file_fields = input.file_fields;
  input_info.box_side = input.periodic ? input.box_size : 0;
  input_info.first_step = step_of(input);
  input_info.saves_state = !options.checkpoint.empty() || !options.output.empty();
  const Parameters& parameters = setup.parameters;
  const bool many_sources = parameters.self_gravity && count_massive(input.particles) > most_bodies;
  if (many_sources || !setup.series.empty()) return input_info;
  // With so few massive particles, an unlimited rate of steps would be far too fast to watch.
  input_info.steps_per_second = 60;
  if (input.particles.size() > most_bodies || !parameters.external_forces.empty()) return input_info;
  const Units units = choose_units(input, parameters);
  input_info.steps_per_second =
      std::max(1.5 * units.crossing_time(bulk_of(input.particles).mass) / parameters.time_step, 60.0);
  return input_info;
}

/// Runs the window from its first input to its last.
class WindowSession {
 public:
  WindowSession(const Options& command, Viewer& viewer, FaultPolicy fault_policy, Fallback fallback)
      : viewer_(viewer),
        opener_(command, viewer),
        fault_policy_(std::move(fault_policy)),
        fallback_(std::move(fallback)) {
    later_.status_file = command.status_file;
    later_.rewind_bytes = command.rewind_bytes;
  }

  /// Shows one input to its end, and writes its outputs. Returns the one that takes its place, if any.
  std::optional<ShownInput> show(ShownInput shown);

 private:
  bool may_run(Setup& setup);
  LiveRun start_run(Setup& setup, const Options& options, const FaultPolicy& fault_policy,
                    Recorder& recorder);
  void write_outputs(ParticleSystem& system, const LiveStatus& status, const Options& options,
                     Recorder& recorder);
  void prepare_return(Setup setup, ParticleSystem& system, bool paused);

  Viewer& viewer_;
  Opener opener_;
  FaultPolicy fault_policy_;
  Fallback fallback_;
  Options later_;
};

/// Whether the input may run. It asks the user if the input carries code that is not trusted.
bool WindowSession::may_run(Setup& setup) {
  if (!setup.untrusted) return true;
  const auto report_status = [&](const ViewerReport& report) { write_status(later_.status_file, report); };
  if (!viewer_.ask_trust(setup.name, setup.parameters.external_forces.force.value().code, report_status))
    return false;
  setup.untrusted = false;
  remember_force(setup.parameters);
  return true;
}

/// Starts to simulate the input, or to play it if it is a series. The arguments must outlive the run.
LiveRun WindowSession::start_run(Setup& setup, const Options& options, const FaultPolicy& fault_policy,
                                 Recorder& recorder) {
  const Screen screen = viewer_.screen();
  if (!setup.series.empty()) {
    const auto play = [&setup, &fault_policy, screen] {
      return std::make_unique<Playback>(std::move(setup.input), series_of(setup), setup.devices, setup.plan,
                                        screen, fault_policy);
    };
    return {play, options.paused, Viewer::wake};
  }
  const auto simulate = [&setup, &fault_policy, screen] {
    return std::make_unique<Simulation>(std::move(setup.input), setup.parameters, setup.devices, setup.plan,
                                        screen, single_process(), fault_policy);
  };
  const RunLimit limit{options.steps ? std::optional(setup.first_step + *options.steps) : std::nullopt,
                       setup.schedule.until, options.rewind_bytes};
  return {simulate, limit, options.paused || setup.starts_paused, Viewer::wake,
          [&recorder](Simulation& simulation) { recorder.record(simulation, {}); }};
}

std::optional<ShownInput> WindowSession::show(ShownInput shown) {
  Setup& setup = shown.setup;
  const Options& options = shown.options;
  if (!may_run(setup))
    throw InputError(setup.name + " carries a force that is not trusted, so nothing was run");
  viewer_.begin(input_info_of(setup, options));
  Recorder recorder(options);
  const std::stop_source quitting;
  FaultPolicy fault_policy = fault_policy_;
  fault_policy.quitting = quitting.get_token();
  fault_policy.rescue = [&](const Capture& capture) { return recorder.rescue(capture); };
  fault_policy.on_incident = [this](const Incident& incident) {
    fault_policy_.on_incident(incident);
    viewer_.show_incident(incident.words());
  };
  fault_policy.on_worker_start = viewer_.worker_observer();
  LiveRun run = start_run(setup, options, fault_policy, recorder);

  std::optional<Setup> next;
  std::uint64_t force_reloads = 0;
  viewer_.show(run, [&](const ViewerReport& report) {
    if (std::exchange(force_reloads, report.run.force_reloads) != report.run.force_reloads)
      remember_force(report.run.parameters);
    if (report.run.landmarks) fallback_ = {};
    next = opener_.poll(report.run.plan.devices.empty() ? setup.plan : report.run.plan);
    if (next && !may_run(*next)) next.reset();
    write_status(options.status_file, report);
    return next.has_value();
  });

  const LiveStatus status = run.status();
  const bool falling_back = status.failed && !status.landmarks && fallback_;
  if (!next && !falling_back) viewer_.hide();
  quitting.request_stop();
  std::unique_ptr<ParticleSystem> system;
  try {
    system = run.finish();
  } catch (const std::exception&) {
    if (!falling_back) throw;
    viewer_.show_error(fmt::format("{} could not start: {}", setup.name, current_failure()));
    return std::exchange(fallback_, {})();
  }
  write_outputs(*system, run.status(), options, recorder);
  if (!next) return std::nullopt;
  prepare_return(std::move(setup), *system, status.paused);
  return ShownInput{std::move(*next), later_};
}

void WindowSession::write_outputs(ParticleSystem& system, const LiveStatus& status, const Options& options,
                                  Recorder& recorder) {
  if (!status.overflow.empty()) print_status("warning: {}\n", status.overflow);
  auto* simulation = dynamic_cast<Simulation*>(&system);
  if (simulation != nullptr) recorder.finish(*simulation);
  if (!options.frame.empty()) write_png(options.frame, viewer_.final_picture(system));
  if (!options.json) return;
  if (simulation == nullptr) return print_playback_summary(system);
  const double seconds = status.steps_per_second > 0 ? 1 / status.steps_per_second : 0;
  print_summary(*simulation, {simulation->measure(), seconds, simulation->force_error()}, true);
}

/// Keeps the present state, so that the window can return to it if the next input cannot start.
void WindowSession::prepare_return(Setup setup, ParticleSystem& system, bool paused) {
  const Capture capture = system.capture().value();
  setup.parameters = capture.parameters();
  setup.plan = system.plan();
  setup.schedule = {};
  setup.starts_paused = false;
  ShownInput shown{std::move(setup), later_};
  shown.options.paused = paused;
  fallback_ = [shown = std::move(shown), capture, view_settings = viewer_.view_settings()] {
    ShownInput again = shown;
    // A series starts again from its first snapshot.
    again.setup.input = again.setup.series.empty() ? capture.checkpoint() : series_of(again.setup).read(0);
    again.setup.input.view_settings = view_settings;
    return again;
  };
}

/// Returns the options with the devices that the window used last time, unless the command line chooses
/// devices.
Options with_remembered_devices(Options options, const Settings& settings,
                                std::vector<std::string>& missing) {
  const WorkerPlan& plan = options.plan;
  if (!plan.devices.empty() || options.all_devices || !plan.shares.empty() || settings.devices.empty())
    return options;
  RecalledDevices recalled = recall_devices(settings.devices, take_inventory().devices);
  if (recalled.workers.size() <= max_workers) options.plan.devices = std::move(recalled.workers);
  missing = std::move(recalled.missing);
  return options;
}

}  // namespace

void window_command(const Options& options, Cluster& cluster) {
  if (cluster.place().size > 1)
    throw InputError("the window runs in one process; under mpirun, use 'polyglow run' with --frame");
  defer_closed_pipe();
  const std::list<OutputLock> locks = lock_outputs(options);
  SettingsFile settings;
  std::vector<std::string> missing;
  const Options wanted = with_remembered_devices(options, settings.settings(), missing);
  Fallback with_usual_devices;
  if (wanted.plan != options.plan)
    with_usual_devices = [&] { return ShownInput{set_up(options, cluster), options}; };
  std::optional<ShownInput> shown;
  try {
    shown = {set_up(wanted, cluster), wanted};
  } catch (const InputError&) {
    // The remembered devices may be too small for this input.
    if (!with_usual_devices) throw;
    shown = std::exchange(with_usual_devices, {})();
  }
  // The window has no series or log to extend, so all that matters is that its checkpoint may be written.
  static_cast<void>(EarlierResults(options, shown->setup));

  const PictureSize size = options.size.value_or(PictureSize());
  const std::vector<DeviceInfo> devices = shown->setup.devices;
  const auto viewer = make_kept_if_hung<Viewer>(
      ViewerSettings{devices, options.gl, size.width, size.height, options.screenshot_folder, &settings});
  if (!missing.empty())
    viewer->show_error(fmt::format("Chosen last time, and not found now: {}", fmt::join(missing, ", ")));
  if (options.more_inputs.empty() && !built_in_scene(options.input)) viewer->add_recent(options.input);
  const Interruption interruption([&] { viewer->close(); });
  with_fault_reporting(options, devices, cluster, [&](const FaultPolicy& fault_policy) {
    for (WindowSession session(options, *viewer, fault_policy, with_usual_devices); shown;)
      shown = session.show(std::move(*shown));
  });
  viewer->finish_tasks();
}

}  // namespace polyglow
