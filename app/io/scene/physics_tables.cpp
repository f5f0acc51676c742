#include "app/io/scene/physics_tables.hpp"

#include <fmt/ranges.h>

#include <glm/gtc/type_ptr.hpp>

#include "app/io/files/input_file.hpp"
#include "app/io/formats/loaded.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/setting_table.hpp"
#include "compute/settings/validation.hpp"

namespace polyglow {
namespace {

/// Returns the settings in the order of a written [solver] table. A new setting does not go in this list, and
/// is written after these.
std::vector<const Setting*> settings_in_written_order() {
  constexpr std::array<std::string_view, 13> keys{
      "solver",         "accuracy", "precision",      "G",         "self_gravity",     "integrator",
      "block_steps",    "dt",       "step_tolerance", "softening", "softening_kernel", "own_softenings",
      "type_softenings"};
  return settings_starting_with(keys);
}

std::optional<double> read_in_range(const TomlTable& table, std::string_view key, const SettingRange& range) {
  const auto value = table.number(key);
  if (value && !range.contains(*value)) table.fail(key, fmt::format("{} must be {}", key, range.words()));
  return value;
}

/// The table must have the setting's key. Returns nothing if its value is "auto".
std::optional<SettingValue> read_setting(const TomlTable& table, const Setting& setting) {
  const std::string_view key = setting.scene_key;
  switch (setting.type()) {
    case SettingType::number:
      return read_in_range(table, key, setting.range).value();
    case SettingType::flag:
      return table.flag(key).value();
    case SettingType::choice: {
      std::vector<std::string_view> names = setting.choices;
      if (setting.accepts_auto) names.emplace_back("auto");
      const std::size_t index = table.choice(key, names).value();
      if (index == setting.choices.size()) return std::nullopt;
      return ChoiceIndex{index};
    }
    case SettingType::number_by_type:
      break;
  }
  const TomlTable types = table.table(key).value();
  types.allow(type_names);
  TypeSoftenings numbers;
  for (std::size_t type = 0; type < type_count; ++type)
    numbers.at(type) = read_in_range(types, type_names.at(type), setting.range);
  return numbers;
}

void read_solver(const TomlTable& table, Preferences& wanted) {
  std::vector<std::string_view> keys;
  for (const Setting* setting : settings_in_written_order()) keys.push_back(setting->scene_key);
  table.allow(keys);
  for (const Setting& setting : setting_table()) {
    if (!table.has(setting.scene_key) || (setting.key == "dt" && table.has_text("dt"))) continue;
    if (const auto value = read_setting(table, setting)) setting.member.set_wanted(wanted, *value);
  }
  if (!wanted.solver) return;
  if (const auto conflict = solver_conflict(*wanted.solver, wanted))
    table.fail(find_setting(conflict->key)->scene_key, conflict->reason + "; change one of them");
}

/// `kind` is the key of the model or the shape, which the table may also have. It is empty for a nozzle.
void read_properties(const TomlTable& table, std::string_view kind, const std::vector<Property>& properties) {
  std::vector<std::string_view> keys;
  if (!kind.empty()) keys.push_back(kind);
  for (const Property& property : properties) keys.emplace_back(property.key);
  if (kind == "model") keys.emplace_back("name");
  table.allow(keys);
  for (const Property& property : properties) {
    if (!table.has(property.key)) {
      if (property.required) table.fail(property.key, fmt::format("{} is missing; add it", property.key));
      continue;
    }
    const glm::dvec3 given = property.values.size() == 1 ? glm::dvec3(table.number(property.key).value())
                                                         : table.vector(property.key).value();
    std::copy_n(glm::value_ptr(given), property.values.size(), property.values.begin());
    if (const char* wanted = property.fault())
      table.fail(property.key, fmt::format("{} must be {}", property.key, wanted));
  }
}

template <typename Object, typename Kind>
std::vector<Object> read_objects(const std::vector<TomlTable>& tables, std::size_t most, std::string_view key,
                                 Kind Object::*kind, std::span<const std::string_view> names) {
  if (tables.size() > most)
    tables[most].fail("", fmt::format("there can be up to {} of these; use fewer", most));
  std::vector<Object> objects;
  for (const TomlTable& table : tables) {
    const auto given = table.choice(key, names);
    if (!given)
      table.fail(key, fmt::format("{} is missing; give one of \"{}\"", key, fmt::join(names, "\", \"")));
    objects.emplace_back().*kind = static_cast<Kind>(*given);
    read_properties(table, key, properties_of(objects.back()));
  }
  return objects;
}

ForceParameter read_force_parameter(const TomlTable& table, const std::string& name) {
  if (!is_force_parameter_name(name))
    table.fail(name, fmt::format("'{}' cannot name a parameter; give a letter, and then letters, digits or _",
                                 printable(name)));
  if (!table.has_table(name)) return make_force_parameter(name, table.number(name).value());
  const TomlTable own = table.table(name).value();
  own.allow({"value", "low", "high"});
  const auto value = own.number("value");
  if (!value) own.fail("value", "value is missing; add it");
  const ForceParameter usual = make_force_parameter(name, *value);
  ForceParameter parameter{name, *value, own.number("low").value_or(usual.low),
                           own.number("high").value_or(usual.high)};
  if (parameter.low >= parameter.high) own.fail("high", "high must be above low");
  return parameter;
}

UserForce read_force(const TomlTable& table) {
  table.allow({"file", "code", "parameters"});
  if (table.has("file") == table.has("code"))
    table.fail("file", "a force has either a file or its code; give one of them");
  UserForce force{table.text("file").value_or(""), table.text("code").value_or("")};
  if (const auto parameters = table.table("parameters")) {
    for (const std::string& name : parameters->keys()) {
      if (force.parameters.size() == most_force_parameters)
        parameters->fail(name,
                         fmt::format("a force has up to {} parameters; use fewer", most_force_parameters));
      force.parameters.push_back(read_force_parameter(*parameters, name));
    }
  }
  return force;
}

std::string property_lines(auto object) {
  std::string text;
  for (const Property& property : properties_of(object)) {
    text += property.values.size() == 1
                ? fmt::format("{} = {}\n", property.key, property.values[0])
                : fmt::format("{} = [{}]\n", property.key, fmt::join(property.values, ", "));
  }
  return text;
}

std::string setting_lines(const Setting& setting, const SettingValue& value) {
  const std::string_view key = setting.scene_key;
  if (const auto* number = std::get_if<double>(&value)) return fmt::format("{} = {}\n", key, *number);
  if (const auto* flag = std::get_if<bool>(&value)) return fmt::format("{} = {}\n", key, *flag);
  if (const auto* choice = std::get_if<ChoiceIndex>(&value))
    return fmt::format("{} = \"{}\"\n", key, setting.choices.at(choice->index));
  std::string text;
  for (std::size_t type = 0; type < type_count; ++type) {
    if (const auto& number = std::get<TypeSoftenings>(value).at(type))
      text += fmt::format("{}.{} = {}\n", key, type_names.at(type), *number);
  }
  return text;
}

std::string solver_table(const Preferences& given) {
  std::string text = "\n[solver]\n";
  for (const Setting* setting : settings_in_written_order()) {
    if (const auto value = setting->member.get_wanted(given)) text += setting_lines(*setting, *value);
  }
  return text;
}

}  // namespace

Preferences read_physics(const TomlTable& top) {
  Preferences wanted;
  if (const auto solver = top.table("solver")) read_solver(*solver, wanted);
  auto& [fields, obstacles, nozzle, force] = wanted.external_forces;
  fields = read_objects(top.tables("field"), most_fields, "model", &ExternalField::model, field_model_names);
  for (std::size_t k = 0; const TomlTable& table : top.tables("field"))
    fields[k++].name = table.text("name").value_or("");
  obstacles = read_objects(top.tables("obstacle"), most_obstacles, "shape", &Obstacle::shape, shape_names);
  if (const auto table = top.table("nozzle")) read_properties(*table, {}, properties_of(nozzle.emplace()));
  if (const auto table = top.table("force")) force = read_force(*table);
  return wanted;
}

RunTimes read_run_times(const TomlTable& top) {
  const auto length = [](const TomlTable& table, std::string_view key) {
    const std::optional<GivenTime> time = table.time(key);
    if (time && (time->value <= 0 || time->is_epoch))
      table.fail(key, fmt::format("{} must be a length of time above 0", key));
    return time;
  };
  RunTimes times;
  if (const auto solver = top.table("solver"); solver && solver->has_text("dt"))
    times.time_step = length(*solver, "dt");
  const auto run = top.table("run");
  if (!run) return times;
  run->allow({"until", "series_every", "series_at"});
  return {run->time("until"), times.time_step, length(*run, "series_every"), run->times("series_at")};
}

std::string physics_tables(const Parameters& parameters, std::string_view force_source) {
  const auto& [fields, obstacles, nozzle, force] = parameters.external_forces;
  std::string text = solver_table(preferences_for(parameters));
  for (const ExternalField& field : fields)
    text += fmt::format("\n[[field]]\nmodel = \"{}\"\n{}{}", name_of(field.model), property_lines(field),
                        field.name.empty() ? "" : "name = " + toml_string(field.name) + "\n");
  for (const Obstacle& obstacle : obstacles)
    text +=
        fmt::format("\n[[obstacle]]\nshape = \"{}\"\n{}", name_of(obstacle.shape), property_lines(obstacle));
  if (nozzle) text += "\n[nozzle]\n" + property_lines(*nozzle);
  if (!force) return text;
  text += fmt::format("\n[force]\n{}\n\n[force.parameters]\n", force_source);
  for (const ForceParameter& parameter : force->parameters)
    text += fmt::format("{} = {{ value = {}, low = {}, high = {} }}\n", parameter.name, parameter.value,
                        parameter.low, parameter.high);
  return text;
}

std::string read_force_code(const std::filesystem::path& path) {
  try {
    InputFile file(path);
    if (file.size() > longest_force_code)
      throw InputError(
          fmt::format("a force has up to {} bytes; give a file of OpenCL C", longest_force_code));
    std::string code(file.start(file.size()));
    if (code.find('\0') != std::string::npos)
      throw InputError("it is not text in UTF-8; give a file of OpenCL C");
    return code;
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", path.string(), error.what()));
  }
}

}  // namespace polyglow
