#include "app/cli/summary.hpp"

#include <fmt/format.h>

#include "app/cli/json.hpp"
#include "app/cli/output/console.hpp"

namespace polyglow {
namespace {

using polyglow::to_json;

Json to_json(const std::vector<WorkerReport>& workers) {
  Json list = Json::array();
  for (const WorkerReport& worker : workers) {
    const auto& route = worker.route;
    list.push_back({{"rank", worker.rank},
                    {"device", worker.device},
                    {"count", worker.count},
                    {"gl_renderer", route ? route->gl_renderer : "none"},
                    {"interop", route ? name_of(route->buffer_path) : "none"},
                    {"layer_path", route ? name_of(route->layer_path) : "none"},
                    {"fallback_reason", route ? route->fallback : ""},
                    {"rest_reason", worker.rest_reason},
                    {"device_bytes", worker.device_bytes},
                    {"bytes_received_per_step", worker.bytes_received_per_step},
                    {"compute_seconds", worker.times.compute},
                    {"exchange_seconds", worker.times.exchange},
                    {"draw_seconds", worker.times.draw},
                    {"readback_seconds", worker.times.readback}});
  }
  return list;
}

Json to_json(const std::vector<Incident>& incidents) {
  Json list = Json::array();
  for (const Incident& incident : incidents) {
    list.push_back({{"worker", incident.worker},
                    {"device", incident.device},
                    {"cause", incident.cause},
                    {"step", incident.step},
                    {"resumed_from", incident.resumed_from}});
  }
  return list;
}

Json to_json(const std::vector<ErrorWarning>& warnings) {
  Json list = Json::array();
  for (const ErrorWarning& warning : warnings)
    list.push_back({{"step", warning.step},
                    {"time", warning.time},
                    {"error", warning.error},
                    {"message", warning.words}});
  return list;
}

double particles_per_second(const Simulation& simulation, const Outcome& outcome) {
  return outcome.seconds_per_step > 0 ? simulation.particle_steps_per_step() / outcome.seconds_per_step : 0;
}

double interactions_per_second(const Simulation& simulation, const Outcome& outcome) {
  return static_cast<double>(simulation.sources()) * particles_per_second(simulation, outcome);
}

Json to_json(const Simulation& simulation, const Outcome& outcome, const std::vector<WorkerReport>& workers) {
  const auto first = simulation.initial_totals();
  const auto& last = outcome.totals;
  const Parameters& parameters = simulation.parameters();
  const bool tree = parameters.solver == SolverKind::tree;
  return {{"count", simulation.count()},
          {"steps", simulation.steps_taken()},
          {"last_step", simulation.step()},
          {"time", simulation.time()},
          {"solver", name_of(parameters.solver)},
          {"accuracy", tree ? Json(parameters.accuracy) : Json()},
          {"force_error", to_json(outcome.force_error)},
          {"precision", parameters.precision == Precision::fp64 ? "double" : "single"},
          {"extended_precision", simulation.extended()},
          {"G", parameters.gravitational_constant},
          {"softening", parameters.softening},
          {"softening_kernel", name_of(parameters.kernel)},
          {"dt", parameters.time_step},
          {"integrator", name_of(parameters.integrator)},
          {"step_tolerance", parameters.adaptive() ? Json(parameters.step_tolerance) : Json()},
          {"choices", choice_lines(parameters)},
          {"tightenings", simulation.tightenings()},
          {"energy_error", to_json(simulation.energy_error())},
          {"warnings", to_json(simulation.warnings())},
          {"particle_steps", simulation.particle_steps()},
          {"energy_initial", first ? Json(first->energy()) : Json()},
          {"energy_final", last ? Json(last->energy()) : Json()},
          {"kinetic_final", last ? Json(last->kinetic) : Json()},
          {"potential_final", last ? Json(last->potential) : Json()},
          {"momentum_initial", first ? to_json(first->momentum) : Json()},
          {"momentum_final", last ? to_json(last->momentum) : Json()},
          {"seconds_per_step", outcome.seconds_per_step},
          {"particles_per_second", particles_per_second(simulation, outcome)},
          {"interactions_per_second", tree ? Json() : Json(interactions_per_second(simulation, outcome))},
          {"keeping_seconds", simulation.keeping_seconds()},
          {"incidents", to_json(simulation.incidents())},
          {"workers", to_json(workers)}};
}

}  // namespace

void warn_of_force_error(const Simulation& simulation, const Outcome& outcome) {
  if (simulation.cluster().leads() && outcome.force_error > simulation.parameters().accuracy) {
    print_status(
        "warning: the force error is {:.1e}, above --accuracy. Lower that; or, if forces nearly "
        "cancel and rounding sets the error, use --precision double\n",
        *outcome.force_error);
  }
}

void print_summary(const Simulation& simulation, const Outcome& outcome, bool json) {
  const std::vector<WorkerReport> workers = simulation.workers();
  if (!simulation.cluster().leads()) return;
  warn_of_force_error(simulation, outcome);
  if (json) {
    print_result("{}", dump(to_json(simulation, outcome, workers)));
    return;
  }
  print_result("{} steps, to time {:.6g}", simulation.steps_taken(), simulation.time());
  if (outcome.seconds_per_step > 0) {
    const bool tree = simulation.parameters().solver == SolverKind::tree || simulation.sources() == 0;
    print_result(": {:.4g} steps/s, {:.4g} {}/s", 1 / outcome.seconds_per_step,
                 tree ? particles_per_second(simulation, outcome) / 1e6
                      : interactions_per_second(simulation, outcome) / 1e9,
                 tree ? "M particles" : "G interactions");
  }
  print_result("\n");
  if (outcome.force_error) print_result("force error {:.1e} at the 99th percentile\n", *outcome.force_error);
  if (const auto first = simulation.initial_totals(); first && outcome.totals) {
    const int digits = simulation.parameters().precision == Precision::fp64 ? 13 : 8;
    print_result("energy {:.{}g} at the start, {:.{}g} at the end\n", first->energy(), digits,
                 outcome.totals->energy(), digits);
  }
  std::size_t number = 0;
  for (const WorkerReport& worker : workers) {
    print_result("worker {}: ", number++);
    if (simulation.cluster().place().size > 1) print_result("rank {}, ", worker.rank);
    print_result("device {}, {} particles", worker.device, worker.count);
    if (!worker.rest_reason.empty()) print_result(" ({})", worker.rest_reason);
    if (const auto& route = worker.route) {
      print_result(", {} buffer, {} layer on {}", name_of(route->buffer_path), name_of(route->layer_path),
                   route->gl_renderer);
      if (!route->fallback.empty()) print_result(" ({})", route->fallback);
    }
    print_result("\n");
  }
}

std::string viewer_json(const ViewerReport& report) {
  Json controls = Json::object();
  for (const auto& [name, centre] : report.controls) controls[name] = {centre.x, centre.y};
  const LiveStatus& run = report.run;
  Json parameters = Json::object();
  if (const auto& force = run.parameters.external_forces.force) {
    for (const ForceParameter& knob : force->parameters) parameters[knob.name] = knob.value;
  }
  return dump({{"input", report.name},
               {"notes", report.notes},
               {"opening", report.opening},
               {"opening_failure", report.opening_failure},
               {"count", run.count},
               {"steps", run.step},
               {"time", run.time},
               {"paused", run.paused},
               {"deploying", run.deploying},
               {"balanced", run.plan.shares.empty()},
               {"steps_per_second", run.steps_per_second},
               {"force_error", to_json(run.force_error)},
               {"notice", run.notice},
               {"overflow", run.overflow},
               {"choices", choice_lines(run.parameters)},
               {"warnings", to_json(run.warnings)},
               {"incidents", report.incidents},
               {"benchmark", report.benchmark},
               {"workers", to_json(run.workers)},
               {"pictures", report.pictures},
               {"picture_step", report.picture_step},
               {"picture_size", {report.view.width, report.view.height}},
               {"redraws", report.redraws},
               {"colouring", name_of(report.view.colouring)},
               {"colour_range",
                report.view.look.range ? Json{report.view.look.range->x, report.view.look.range->y} : Json()},
               {"input_redraw", report.input_redraw},
               {"subset", report.view.subset},
               {"picture_time", report.picture_time},
               {"picked", report.picked ? Json{{"id", report.picked->particle.id},
                                               {"position", to_json(report.picked->particle.position)}}
                                        : Json()},
               {"solver", name_of(run.solver)},
               {"dt", run.parameters.time_step},
               {"softening", run.parameters.softening},
               {"accuracy", run.parameters.accuracy},
               {"integrator", name_of(run.parameters.integrator)},
               {"fields", run.parameters.external_forces.fields.size()},
               {"obstacles", run.parameters.external_forces.obstacles.size()},
               {"knobs", parameters},
               {"force_reloads", run.force_reloads},
               {"force_complaint", run.force_complaint},
               {"plotted", run.history ? run.history->points().size() : 0},
               {"snapshots", report.snapshots},
               {"playhead", run.playhead},
               {"keyframes", report.keyframes},
               {"recording", report.recording},
               {"frames_recorded", report.frames_recorded},
               {"minimised", report.minimised},
               {"full_screen", report.full_screen},
               {"opening_progress", report.opening_progress},
               {"asking", report.asking},
               {"news", report.news},
               {"trouble", report.trouble},
               {"camera",
                {{"target", to_json(report.view.camera.target)},
                 {"forward", to_json(report.view.camera.forward())},
                 {"distance", report.view.camera.distance}}},
               {"camera_seconds", report.camera_seconds},
               {"screenshot", report.screenshot},
               {"controls", controls}});
}

std::string devices_json(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"index", device.index},
                    {"name", device.name},
                    {"platform", device.platform},
                    {"driver", device.driver},
                    {"type", name_of(device.type)},
                    {"memory_bytes", device.memory_bytes},
                    {"gl_sharing", device.gl_sharing},
                    {"fp64", device.fp64},
                    {"pci_address", device.pci_address},
                    {"unusable", device.unusable.empty() ? Json() : Json(device.unusable)}});
  }
  return dump(list);
}

}  // namespace polyglow
