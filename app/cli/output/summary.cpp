#include "app/cli/output/summary.hpp"

#include <fmt/format.h>

#include "app/cli/output/console.hpp"
#include "app/cli/output/json.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

using polyglow::to_json;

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

/// A setting that has no effect on the run is null.
Json setting_json(const Setting& setting, const Parameters& parameters) {
  if (!setting.applies(parameters)) return {};
  const SettingValue value = setting.member.get(parameters);
  if (const auto* number = std::get_if<double>(&value)) return *number;
  if (const auto* flag = std::get_if<bool>(&value)) return *flag;
  if (const auto* choice = std::get_if<ChoiceIndex>(&value)) return setting.choices.at(choice->index);
  Json by_type = Json::object();
  for (std::size_t type = 0; type < type_count; ++type) {
    if (const auto& number = std::get<TypeSoftenings>(value).at(type))
      by_type[std::string(type_names.at(type))] = *number;
  }
  return by_type;
}

double particles_per_second(const Simulation& simulation, const Outcome& outcome) {
  const double steps = outcome.particle_steps_per_step.value_or(simulation.particle_steps_per_step());
  return outcome.seconds_per_step > 0 ? steps / outcome.seconds_per_step : 0;
}

double interactions_per_second(const Simulation& simulation, const Outcome& outcome) {
  return static_cast<double>(simulation.sources()) * particles_per_second(simulation, outcome);
}

/// The keys of a summary that describe the system, its settings and its workers.
Json summary_of(const ParticleSystem& system, const Parameters& parameters,
                const std::vector<WorkerReport>& workers) {
  Json summary{{"count", system.count()},
               {"steps", system.steps_taken()},
               {"last_step", system.step()},
               {"time", system.time()}};
  for (const Setting& setting : setting_table())
    summary[std::string(setting.key)] = setting_json(setting, parameters);
  summary["box"] = parameters.box.periodic() ? Json(parameters.box.side) : Json();
  summary["redshift"] = parameters.box.comoving() ? Json(redshift_at(system.time())) : Json();
  summary["choices"] = choice_lines(parameters);
  summary["incidents"] = to_json(system.incidents());
  summary["workers"] = to_json(workers);
  return summary;
}

/// What a simulation adds to its summary. The defaults are those of a series that is only played.
struct RunResults {
  Outcome outcome{};
  RunState run_state{};
  RunStatistics statistics{};
  std::optional<double> energy_error{};
  std::vector<ErrorWarning> warnings{};
  double particles_per_second = 0;
  std::optional<double> interactions_per_second = 0;
};

Json with_results(Json summary, const RunResults& results) {
  const auto& first = results.run_state.initial_totals;
  const auto& last = results.outcome.totals;
  summary.update(Json{{"force_error", to_json(results.outcome.force_error)},
                      {"extended_precision", results.run_state.extended},
                      {"tightenings", results.run_state.errors.tightenings},
                      {"energy_error", to_json(results.energy_error)},
                      {"warnings", to_json(results.warnings)},
                      {"particle_steps", results.statistics.particle_steps},
                      {"energy_initial", first ? Json(first->energy()) : Json()},
                      {"energy_final", last ? Json(last->energy()) : Json()},
                      {"kinetic_final", last ? Json(last->kinetic) : Json()},
                      {"potential_final", last ? Json(last->potential) : Json()},
                      {"momentum_initial", first ? to_json(first->momentum) : Json()},
                      {"momentum_final", last ? to_json(last->momentum) : Json()},
                      {"seconds_per_step", results.outcome.seconds_per_step},
                      {"particles_per_second", results.particles_per_second},
                      {"interactions_per_second", to_json(results.interactions_per_second)},
                      {"keeping_seconds", results.statistics.keeping_seconds}});
  return summary;
}

Json to_json(const Simulation& simulation, const Outcome& outcome, const std::vector<WorkerReport>& workers) {
  const bool by_pairs = !traits_of(simulation.parameters().solver).approximate;
  return with_results(
      summary_of(simulation, simulation.parameters(), workers),
      {outcome, simulation.run_state(), simulation.statistics(), simulation.errors().energy_error(),
       simulation.errors().warnings(), particles_per_second(simulation, outcome),
       by_pairs ? std::optional(interactions_per_second(simulation, outcome)) : std::nullopt});
}

}  // namespace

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
                    {"rest_reason", worker.idle_reason},
                    {"device_bytes", worker.device_bytes},
                    {"bytes_received_per_step", worker.bytes_received_per_step},
                    {"compute_seconds", worker.times.compute},
                    {"exchange_seconds", worker.times.exchange},
                    {"draw_seconds", worker.times.draw},
                    {"readback_seconds", worker.times.readback}});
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

void warn_of_force_error(const Simulation& simulation, const Outcome& outcome) {
  if (simulation.cluster().is_root() && outcome.force_error > simulation.parameters().accuracy) {
    print_status(
        "warning: the force error is {:.1e}, above --accuracy. Lower that; or, if forces nearly "
        "cancel and rounding sets the error, use --precision double\n",
        *outcome.force_error);
  }
}

void print_playback_summary(const ParticleSystem& playback) {
  print_result("{}", dump(with_results(summary_of(playback, {}, playback.workers()), {})));
}

void print_summary(const Simulation& simulation, const Outcome& outcome, bool json) {
  const std::vector<WorkerReport> workers = simulation.workers();
  if (!simulation.cluster().is_root()) return;
  warn_of_force_error(simulation, outcome);
  if (json) {
    print_result("{}", dump(to_json(simulation, outcome, workers)));
    return;
  }
  const bool comoving = simulation.parameters().box.comoving();
  print_result("{} steps, to {} {:.6g}", simulation.steps_taken(), comoving ? "redshift" : "time",
               comoving ? redshift_at(simulation.time()) : simulation.time());
  if (outcome.seconds_per_step > 0) {
    // Only a direct sum has a known number of interactions.
    const bool by_particle =
        traits_of(simulation.parameters().solver).approximate || simulation.sources() == 0;
    print_result(": {:.4g} steps/s, {:.4g} {}/s", 1 / outcome.seconds_per_step,
                 by_particle ? particles_per_second(simulation, outcome) / 1e6
                             : interactions_per_second(simulation, outcome) / 1e9,
                 by_particle ? "M particles" : "G interactions");
  }
  print_result("\n");
  if (outcome.force_error) print_result("force error {:.1e} at the 99th percentile\n", *outcome.force_error);
  if (const auto error = simulation.errors().energy_error(); comoving && error)
    print_result("the Layzer-Irvine equation holds to {:.1e} of the kinetic energy\n", *error);
  if (const auto first = simulation.run_state().initial_totals; first && outcome.totals && !comoving) {
    const int digits = simulation.parameters().precision == Precision::fp64 ? 13 : 8;
    print_result("energy {:.{}g} at the start, {:.{}g} at the end\n", first->energy(), digits,
                 outcome.totals->energy(), digits);
  }
  std::size_t number = 0;
  for (const WorkerReport& worker : workers) {
    print_result("worker {}: ", number++);
    if (simulation.cluster().place().size > 1) print_result("rank {}, ", worker.rank);
    print_result("device {}, {} particles", worker.device, worker.count);
    if (!worker.idle_reason.empty()) print_result(" ({})", worker.idle_reason);
    if (const auto& route = worker.route) {
      print_result(", {} buffer, {} layer on {}", name_of(route->buffer_path), name_of(route->layer_path),
                   route->gl_renderer);
      if (!route->fallback.empty()) print_result(" ({})", route->fallback);
    }
    print_result("\n");
  }
}

}  // namespace polyglow
