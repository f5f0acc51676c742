#include <fmt/ranges.h>

#include "app/cli/commands.hpp"
#include "app/cli/input.hpp"
#include "app/cli/json.hpp"
#include "compute/model/restart.hpp"

namespace polyglow {
namespace {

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
      {"time", snapshot.time},
      {"step", snapshot.restart ? Json(snapshot.restart->course.clock.step) : Json()},
      {"G", snapshot.gravitational_constant},
      {"softening", to_json(stated_softening(snapshot))},
      {"units", units ? Json{{"cm", units->length}, {"g", units->mass}, {"cm/s", units->velocity}} : Json()},
      {"box_size", snapshot.box_size > 0 ? Json(snapshot.box_size) : Json()},
      {"redshift", snapshot.cosmology ? Json(snapshot.cosmology->redshift) : Json()},
      {"files", files},
      {"unread", loaded.unread}};
}

std::string for_people(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) return fmt::format("{:.9g}", value.get<double>());
  if (!value.is_structured()) return value.dump();
  std::vector<std::string> parts;
  for (const auto& [key, part] : value.items())
    parts.push_back(for_people(part) + (value.is_object() ? ' ' + key : ""));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace

void info_command(const Options& options, Cluster& cluster) {
  if (!cluster.leads()) return;
  const Loaded loaded = OpenedInput(options).take();
  print_notes(options.input, loaded.notes);
  const Json facts = describe(loaded);
  if (options.json) return fmt::print("{}", dump(facts));
  for (const auto& [key, value] : facts.items()) {
    std::string label = key;
    std::replace(label.begin(), label.end(), '_', ' ');
    if (!value.empty()) fmt::print("{:<16}{}\n", label, for_people(value));
  }
}

}  // namespace polyglow
