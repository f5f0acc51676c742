#include "app/cli/commands/window_status.hpp"

#include "app/cli/output/json.hpp"
#include "app/cli/output/summary.hpp"

namespace polyglow {
namespace {

Json monitor_json(const MonitorState& state) {
  Json devices = Json::array();
  for (const auto& [index, device] : state.devices) {
    const auto [compute, exchange, draw, wait] = device.recent();
    const SensorReading& sensors = device.sensors;
    devices.push_back({{"device", index},
                       {"count", device.particles},
                       {"device_bytes", device.bytes},
                       {"compute", compute},
                       {"exchange", exchange},
                       {"draw", draw},
                       {"wait", wait},
                       {"celsius", to_json(sensors.celsius)},
                       {"core_megahertz", to_json(sensors.core_megahertz)},
                       {"memory_megahertz", to_json(sensors.memory_megahertz)},
                       {"watts", to_json(sensors.watts)}});
  }
  return {{"devices", devices}, {"timeline_rows", state.timeline.size()}, {"bottleneck", state.bottleneck}};
}

Json rewind_json(const RewindStatus& rewind) {
  return {{"steps", rewind.steps},
          {"changes", rewind.changes},
          {"end", rewind.end},
          {"undoable", rewind.undoable},
          {"bytes", rewind.bytes},
          {"budget", rewind.budget},
          {"keeping_seconds", rewind.keeping_seconds}};
}

Json orbit_json(const std::optional<BodyOrbit>& orbit) {
  if (!orbit) return {};
  return {{"primary", orbit->primary},
          {"semi_major_axis", orbit->elements.semi_major_axis},
          {"eccentricity", orbit->elements.eccentricity},
          {"period", orbit->period}};
}

}  // namespace

std::string viewer_json(const ViewerReport& report) {
  Json controls = Json::object();
  for (const auto& [name, centre] : report.controls) controls[name] = {centre.x, centre.y};
  const LiveStatus& run = report.run;
  Json parameters = Json::object();
  if (const auto& force = run.parameters.external_forces.force) {
    for (const ForceParameter& parameter : force->parameters) parameters[parameter.name] = parameter.value;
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
               {"benchmark", report.benchmark.text},
               {"benchmark_screen",
                {{"page", report.benchmark.page},
                 {"timing", report.benchmark.timing},
                 {"rates", report.benchmark.rates},
                 {"pictures", report.benchmark.pictures},
                 {"results", report.benchmark.results},
                 {"notice", report.benchmark.notice}}},
               {"monitor", monitor_json(*report.monitor)},
               {"compiling_for", report.compiling_for},
               {"clipped", report.clipped},
               {"tab_scrolls", report.tab_scrolls},
               {"swaps", report.swaps},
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
                                               {"name", report.picked_name},
                                               {"orbit", orbit_json(report.orbit)},
                                               {"position", to_json(report.picked->particle.position)}}
                                        : Json()},
               {"solver", name_of(run.parameters.solver)},
               {"dt", run.parameters.time_step},
               {"softening", run.parameters.softening},
               {"accuracy", run.parameters.accuracy},
               {"integrator", name_of(run.parameters.integrator)},
               {"fields", run.parameters.external_forces.fields.size()},
               {"obstacles", run.parameters.external_forces.obstacles.size()},
               {"knobs", parameters},
               {"force_reloads", run.force_reloads},
               {"force_complaint", run.force_compile_error},
               {"plotted", run.history ? run.history->points().size() : 0},
               {"snapshots", report.snapshots},
               {"playhead", run.playhead},
               {"rewind", rewind_json(run.rewind)},
               {"tags", report.tags},
               {"editor", report.editor ? Json{{"scene", report.editor->scene},
                                               {"fault", report.editor->fault},
                                               {"drawn", report.editor->drawn}}
                                        : Json()},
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

}  // namespace polyglow
