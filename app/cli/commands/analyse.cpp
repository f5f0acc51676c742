#include <fmt/format.h>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/startup/fault_reporting.hpp"
#include "app/cli/startup/setup.hpp"
#include "app/engine/simulation.hpp"
#include "app/io/reports/analysis_report.hpp"

namespace polyglow {
namespace {

std::string cell_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_array())
    return fmt::format("{:>10} {:>10} {:>10}", cell_text(value[0]), cell_text(value[1]), cell_text(value[2]));
  return value.is_number_float() ? fmt::format("{:.5g}", value.get<double>()) : value.dump();
}

/// Prints those members of each row as aligned columns, under their names.
void print_columns(const std::string& title, const Json& rows, std::initializer_list<std::string> keys) {
  if (rows.empty()) return;
  std::vector<std::string> lines(rows.size() + 1);
  for (const std::string& key : keys) {
    std::vector<std::string> cells{key};
    for (const Json& row : rows) cells.push_back(cell_text(row[key]));
    const std::size_t width = std::ranges::max(cells, {}, &std::string::size).size();
    for (std::size_t k = 0; k < lines.size(); ++k) lines[k] += fmt::format("  {:>{}}", cells[k], width);
  }
  print_result("\n{}\n", title);
  for (const std::string& line : lines) print_result("{}\n", line);
}

/// Turns an object of lists into a list of objects.
Json rows_of(const Json& columns) {
  Json rows = Json::array();
  for (const auto& [key, values] : columns.items()) {
    for (std::size_t k = 0; values.is_array() && k < values.size(); ++k) rows[k][key] = values[k];
  }
  return rows;
}

void print_box(const Json& analysis) {
  if (!analysis["redshift"].is_null()) print_result("Redshift {}\n", cell_text(analysis["redshift"]));
  for (const auto& [key, name] :
       {std::pair{"power_spectrum", "all matter"}, {"dark_matter_spectrum", "the dark matter"}}) {
    if (const Json& spectrum = analysis[key]; !spectrum.is_null())
      print_columns(fmt::format("Power spectrum of {}, with its shot noise of {}", name,
                                cell_text(spectrum["shot_noise"])),
                    rows_of(spectrum), {"k", "power", "modes"});
  }
  const Json& haloes = analysis["haloes"];
  print_result("\n{} haloes of {} particles or more, with a linking length of {}\n", haloes.size(),
               fewest_in_halo, cell_text(analysis["linking_length"]));
  print_columns("The heaviest",
                Json(haloes.begin(), haloes.begin() + std::min<std::ptrdiff_t>(std::ssize(haloes), 20)),
                {"count", "mass", "radius", "centre", "velocity"});
}

void print_analysis(const Json& analysis) {
  const Json& components = analysis["components"];
  print_result("Time {}\n", cell_text(analysis["time"]));
  if (analysis.contains("box")) return print_box(analysis);
  print_columns("Components", components, {"name", "count", "mass", "centre", "velocity"});
  for (const Json& component : components) {
    if (component["off_centre"].get<bool>())
      print_result(
          "Most of {} lies far from its centre. If it is several objects, give each a group, as "
          "docs/analysis.md shows.\n",
          cell_text(component["name"]));
  }
  print_columns("Bound parts, and Lagrangian radii", components,
                {"name", "bound_mass", "kinetic", "potential", "energy", "r10", "r25", "r50", "r75", "r90"});
  print_columns("Orbits, with angles in degrees", analysis["orbits"],
                {"body", "primary", "semi_major_axis", "eccentricity", "inclination", "node", "periapsis",
                 "longitude", "period"});
  for (const Json& component : components) {
    print_columns(
        "Profile of " + cell_text(component["name"]), rows_of(component["profile"]),
        {"radius", "count", "density", "enclosed_mass", "dispersion", "radial_dispersion", "rotation"});
  }
}

}  // namespace

void analyse_command(const Options& options, Cluster& cluster) {
  options.analysis.check();
  // It chooses the precision and the softenings as a run does, so the results are those of its first
  // diagnostics.
  Options still = options;
  still.steps = 1;
  Setup setup = set_up(still, cluster);
  with_fault_reporting(options, setup.devices, cluster, [&](const FaultPolicy& fault_policy) {
    Simulation simulation(std::move(setup.input), setup.parameters, setup.devices, setup.plan, std::nullopt,
                          cluster, fault_policy);
    const Json analysis = analysis_json(simulation.analyse(options.analysis).value());
    if (!cluster.is_root()) return;
    options.json ? print_result("{}", dump(analysis)) : print_analysis(analysis);
  });
}

}  // namespace polyglow
