#include <fmt/ranges.h>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/output/json.hpp"
#include "app/cli/output/notes.hpp"
#include "app/io/user/trust.hpp"
#include "app/setup/input.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/run/restart.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/automatic/choice.hpp"
#include "compute/settings/survey/time_scales.hpp"

namespace polyglow {
namespace {

/// Describes the factor from a stored value to a physical one, such as "a/h" or "a^0.5".
std::string scaling_words(Scaling scaling) {
  std::string words = scaling.a == 0 ? "1" : scaling.a == 1 ? "a" : fmt::format("a^{}", scaling.a);
  if (scaling.h != 0) words += scaling.h == -1 ? "/h" : fmt::format(" h^{}", scaling.h);
  return words;
}

Json describe_cosmology(const Snapshot& snapshot) {
  if (!snapshot.cosmology) return {};
  const Cosmology& own = *snapshot.cosmology;
  const auto if_known = [](bool known, double value) { return known ? Json(value) : Json(); };
  return {{"scale_factor", own.scale_factor()},
          {"h", if_known(own.hubble > 0, own.hubble)},
          {"omega_matter", if_known(own.omega_matter > 0, own.omega_matter)},
          {"omega_lambda", if_known(own.omega_matter > 0, own.omega_lambda)},
          {"length_factor", scaling_words(own.conventions.length)},
          {"mass_factor", scaling_words(own.conventions.mass)},
          {"velocity_factor", scaling_words(own.conventions.velocity)}};
}

Json describe(const Loaded& loaded) {
  const Snapshot& snapshot = loaded.snapshot;
  const Bulk bulk = bulk_of(snapshot.particles);
  Json types = Json::object();
  for (std::size_t type = 0; type < max_types; ++type) {
    if (bulk.counts.at(type) > 0)
      types[type < type_count ? std::string(type_names.at(type)) : fmt::format("type {}", type)] =
          bulk.counts.at(type);
  }
  Json files = Json::array();
  for (const std::filesystem::path& file : loaded.files) files.push_back(file.string());
  const auto& units = snapshot.units;
  return {
      {"format", loaded.format},
      {"count", snapshot.particles.size()},
      {"types", types},
      {"total_mass", bulk.mass},
      {"center_of_mass", to_json(bulk.centre)},
      {"kinetic_energy", bulk.kinetic},
      {"momentum", to_json(bulk.momentum)},
      {"time", loaded.header_time.value_or(snapshot.time)},
      {"step", snapshot.restart ? Json(snapshot.restart->run_state.clock.step) : Json()},
      {"G", snapshot.gravitational_constant},
      {"softening", to_json(stated_softening(snapshot))},
      {"units", units ? Json{{"cm", units->length}, {"g", units->mass}, {"cm/s", units->velocity}} : Json()},
      {"box_size", snapshot.box_size > 0 ? Json(snapshot.box_size) : Json()},
      {"redshift", snapshot.cosmology ? Json(snapshot.cosmology->redshift) : Json()},
      {"cosmology", describe_cosmology(snapshot)},
      {"files", files},
      {"unread", loaded.unread}};
}

/// Adds the components, and the settings that a run with no options would choose on devices that have double
/// precision.
void describe_choices(const Request& request, const Snapshot& system, Json& facts) {
  const Survey survey(system, request.gravitational_constant);
  const Parameters parameters = system.restart ? choose_again(request, system.restart->parameters, system, {})
                                               : choose_parameters(request, system, {}, &survey);
  const std::vector<TimeScales> scales = find_time_scales(survey, parameters, system.softenings);
  Json components = Json::array();
  for (std::size_t k = 0; k < scales.size(); ++k) {
    const FoundComponent& component = survey.components()[k];
    std::vector<double> softenings = system.slice().pick(component.probes, [&](std::size_t row) {
      return softening_of(system.particles, row, system.softenings, parameters);
    });
    components.push_back({{"type", type_names.at(component.label.index() % type_count)},
                          {"group", component.label.group + 1},
                          {"count", component.count},
                          {"mass", component.mass},
                          {"size", component.size},
                          {"time_scale", std::isfinite(scales[k].typical) ? Json(scales[k].typical) : Json()},
                          {"softening", quantile(std::move(softenings), 0.5)},
                          {"nature", describe_nature(component.nature)}});
  }
  facts["components"] = components;
  facts["choices"] = choice_lines(parameters);
}

/// Describes the code that a run from the input would execute.
Json describe_force(const std::optional<UserForce>& force) {
  if (!force) return {};
  return {{"file", force->file}, {"code", force->code}, {"trusted", is_trusted_code(force->code)}};
}

void print_force(const Json& force) {
  if (force.is_null()) return;
  print_result(
      "\nIt carries a force, which is code. {}\n\n{}\n",
      force["trusted"] ? "This code is trusted." : "It runs only with --trust, or a yes in the window.",
      visible_text(force["code"].get<std::string>()));
}

void print_components(const Json& components) {
  constexpr const char* row = "{:<13}{:>10}{:>11.3}{:>11.3}{:>12.3}{:>11.3}  {}\n";
  print_result("\n{:<13}{:>10}{:>11}{:>11}{:>12}{:>11}\n", "component", "count", "mass", "size", "time scale",
               "softening");
  for (const Json& own : components) {
    const auto number = [&](const char* key) {
      return own[key].is_null() ? HUGE_VAL : own[key].get<double>();
    };
    print_result(row, fmt::format("{} {}", own["type"].get<std::string>(), own["group"].get<int>()),
                 own["count"].get<std::size_t>(), number("mass"), number("size"), number("time_scale"),
                 number("softening"), own["nature"].get<std::string>());
  }
}

std::string plain_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::format("{:.9g}", value.get<double>());
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, part] : value.items())
    parts.push_back(plain_text(part) + (value.is_object() ? ' ' + key : ""));
  return fmt::format("{}", fmt::join(parts, ", "));
}

void print_facts(const Json& facts) {
  for (const auto& [key, value] : facts.items()) {
    std::string label = key;
    std::replace(label.begin(), label.end(), '_', ' ');
    // A cosmological header's time is usually the scale factor, which is listed already.
    if (value.empty() || (key == "time" && !facts["cosmology"].is_null())) continue;
    key == "cosmology" ? print_facts(value) : print_result("{:<16}{}\n", label, plain_text(value));
  }
}

}  // namespace

void info_command(const Options& options, Cluster& cluster) {
  if (!cluster.is_root()) return;
  OpenedInput input(options);
  const Preferences wanted = input.preferences();
  const Loaded loaded = std::move(input).take();
  print_notes(options.input, loaded.notes);
  const Json facts = describe(loaded);
  Json all = facts;
  const bool comoving = loaded.snapshot.cosmology.has_value();
  describe_choices({wanted, wanted.gravitational_constant.value_or(loaded.snapshot.gravitational_constant)},
                   loaded.snapshot, all);
  all["force"] = describe_force(wanted.external_forces.force);
  if (comoving) all["choices"] = Json::array();
  if (options.json) return print_result("{}", dump(all));
  print_facts(facts);
  if (comoving) {
    print_result(
        "\nIts values are comoving, as stored: multiply each by its unit and its factor for the physical "
        "one.\n"
        "A run evolves it in its periodic box. To simulate it with no box and no expansion, add "
        "--isolated.\n");
    return;
  }
  print_components(all["components"]);
  if (!all["choices"].empty()) print_result("\nA run with no options has:\n");
  for (const Json& line : all["choices"]) print_result("  {}\n", line.get<std::string>());
  print_force(all["force"]);
}

}  // namespace polyglow
