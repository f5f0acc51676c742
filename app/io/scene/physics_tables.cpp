#include "app/io/scene/physics_tables.hpp"

#include <fmt/ranges.h>

#include <glm/gtc/type_ptr.hpp>

#include "app/io/files/input_file.hpp"
#include "app/io/formats/loaded.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

template <typename Value>
std::optional<Value> chosen(const TomlTable& table, std::string_view key,
                            std::span<const std::string_view> names) {
  const auto place = table.choice(key, names);
  return place ? std::optional(static_cast<Value>(*place)) : std::nullopt;
}

void read_solver(const TomlTable& table, Preferences& wanted) {
  table.allow({"name", "accuracy", "precision", "softening", "dt", "G", "integrator", "block_steps",
               "step_tolerance", "softening_kernel", "own_softenings", "type_softenings", "self_gravity"});
  constexpr std::array<std::string_view, 3> solvers{"direct", "tree", "auto"};
  if (const auto name = table.choice("name", solvers); name && *name < 2)
    wanted.solver = static_cast<SolverKind>(*name);
  wanted.precision = chosen<Precision>(table, "precision", precision_names);
  wanted.accuracy = table.number("accuracy", least_accuracy, largest_accuracy);
  wanted.time_step = table.positive("dt");
  wanted.softening = table.number("softening", 0, INFINITY);
  wanted.integrator = chosen<IntegratorKind>(table, "integrator", integrator_names);
  wanted.block_steps = table.flag("block_steps");
  wanted.step_tolerance = table.number("step_tolerance", least_step_tolerance, largest_step_tolerance);
  wanted.kernel = chosen<SofteningKernel>(table, "softening_kernel", kernel_names);
  wanted.own_softenings = table.flag("own_softenings");
  wanted.self_gravity = table.flag("self_gravity");
  if (const auto types = table.table("type_softenings")) {
    types->allow(type_names);
    TypeSoftenings& lengths = wanted.type_softenings.emplace();
    for (std::size_t type = 0; type < type_count; ++type)
      lengths.at(type) = types->number(type_names.at(type), 0, INFINITY);
  }
  if (wanted.solver != SolverKind::tree) return;
  if (wanted.precision == Precision::fp64)
    table.fail("precision", "the tree solver works in single precision; change one of them");
  if (wanted.integrator == IntegratorKind::hermite)
    table.fail("integrator", "the Hermite integrator needs the direct solver; change one of them");
  if (wanted.self_gravity == false)
    table.fail("self_gravity", "with no self-gravity, the tree has nothing to do; change one of them");
}

/// `kind` is the key that chose these properties, if any did.
void read_properties(const TomlTable& table, std::string_view kind, const std::vector<Property>& properties) {
  std::vector<std::string_view> keys;
  if (!kind.empty()) keys.push_back(kind);
  for (const Property& property : properties) keys.emplace_back(property.key);
  table.allow(keys);
  for (const Property& property : properties) {
    if (!table.has(property.key)) {
      if (property.needed) table.fail(property.key, fmt::format("{} is missing; add it", property.key));
      continue;
    }
    const glm::dvec3 given = property.values.size() == 1 ? glm::dvec3(table.number(property.key).value())
                                                         : table.vector(property.key).value();
    std::copy_n(glm::value_ptr(given), property.values.size(), property.values.begin());
    if (const char* wanted = property.fault())
      table.fail(property.key, fmt::format("{} must be {}", property.key, wanted));
  }
}

template <typename Thing, typename Kind>
std::vector<Thing> read_things(const std::vector<TomlTable>& tables, std::size_t most, std::string_view key,
                               Kind Thing::*kind, std::span<const std::string_view> names) {
  if (tables.size() > most)
    tables[most].fail("", fmt::format("there can be up to {} of these; use fewer", most));
  std::vector<Thing> things;
  for (const TomlTable& table : tables) {
    const auto given = chosen<Kind>(table, key, names);
    if (!given)
      table.fail(key, fmt::format("{} is missing; give one of \"{}\"", key, fmt::join(names, "\", \"")));
    things.emplace_back().*kind = *given;
    read_properties(table, key, properties_of(things.back()));
  }
  return things;
}

ForceParameter read_knob(const TomlTable& table, const std::string& name) {
  if (!is_knob_name(name))
    table.fail(name, fmt::format("'{}' cannot name a parameter; give a letter, and then letters, digits or _",
                                 printable(name)));
  if (!table.has_table(name)) return make_knob(name, table.number(name).value());
  const TomlTable own = table.table(name).value();
  own.allow({"value", "low", "high"});
  const auto value = own.number("value");
  if (!value) own.fail("value", "value is missing; add it");
  const ForceParameter usual = make_knob(name, *value);
  ForceParameter knob{name, *value, own.number("low").value_or(usual.low),
                      own.number("high").value_or(usual.high)};
  if (knob.low >= knob.high) own.fail("high", "high must be above low");
  return knob;
}

UserForce read_force(const TomlTable& table) {
  table.allow({"file", "code", "parameters"});
  if (table.has("file") == table.has("code"))
    table.fail("file", "a force has either a file or its code; give one of them");
  UserForce force{table.text("file").value_or(""), table.text("code").value_or("")};
  if (const auto parameters = table.table("parameters")) {
    for (const std::string& name : parameters->keys()) {
      if (force.parameters.size() == most_parameters)
        parameters->fail(name, fmt::format("a force has up to {} parameters; use fewer", most_parameters));
      force.parameters.push_back(read_knob(*parameters, name));
    }
  }
  return force;
}

std::string property_lines(auto thing) {
  std::string text;
  for (const Property& property : properties_of(thing)) {
    text += property.values.size() == 1
                ? fmt::format("{} = {}\n", property.key, property.values[0])
                : fmt::format("{} = [{}]\n", property.key, fmt::join(property.values, ", "));
  }
  return text;
}

std::string solver_table(const Parameters& p) {
  const Automatic& automatic = p.automatic;
  std::string text = "\n[solver]\n";
  const auto add = [&](bool left_out, std::string_view key, const auto& value) {
    if (!left_out) text += fmt::format("{} = {}\n", key, value);
  };
  const auto quoted = [](std::string_view name) { return fmt::format("\"{}\"", name); };
  add(automatic.solver, "name", quoted(name_of(p.solver)));
  add(false, "accuracy", p.accuracy);
  add(automatic.precision, "precision", quoted(precision_names.at(static_cast<std::size_t>(p.precision))));
  add(false, "G", p.gravitational_constant);
  add(false, "self_gravity", p.self_gravity);
  add(automatic.integrator, "integrator", quoted(name_of(p.integrator)));
  add(automatic.block_steps, "block_steps", p.block_steps);
  add(automatic.time_step, "dt", p.time_step);
  add(automatic.step_tolerance || !p.adaptive(), "step_tolerance", p.step_tolerance);
  add(automatic.softening, "softening", p.softening);
  add(false, "softening_kernel", quoted(name_of(p.kernel)));
  add(false, "own_softenings", p.own_softenings);
  for (std::size_t type = 0; type < type_count; ++type) {
    if (const auto& length = p.type_softenings.at(type))
      text += fmt::format("type_softenings.{} = {}\n", type_names.at(type), *length);
  }
  return text;
}

}  // namespace

Preferences read_physics(const TomlTable& top) {
  Preferences wanted;
  if (const auto solver = top.table("solver")) read_solver(*solver, wanted);
  auto& [fields, obstacles, nozzle, force] = wanted.external_forces;
  fields = read_things(top.tables("field"), most_fields, "model", &ExternalField::model, field_model_names);
  obstacles = read_things(top.tables("obstacle"), most_obstacles, "shape", &Obstacle::shape, shape_names);
  if (const auto table = top.table("nozzle")) read_properties(*table, {}, properties_of(nozzle.emplace()));
  if (const auto table = top.table("force")) force = read_force(*table);
  return wanted;
}

std::string physics_tables(const Parameters& parameters, std::string_view force_source) {
  const auto& [fields, obstacles, nozzle, force] = parameters.external_forces;
  std::string text = solver_table(parameters);
  for (const ExternalField& field : fields)
    text += fmt::format("\n[[field]]\nmodel = \"{}\"\n{}", name_of(field.model), property_lines(field));
  for (const Obstacle& obstacle : obstacles)
    text +=
        fmt::format("\n[[obstacle]]\nshape = \"{}\"\n{}", name_of(obstacle.shape), property_lines(obstacle));
  if (nozzle) text += "\n[nozzle]\n" + property_lines(*nozzle);
  if (!force) return text;
  text += fmt::format("\n[force]\n{}\n\n[force.parameters]\n", force_source);
  for (const ForceParameter& knob : force->parameters)
    text += fmt::format("{} = {{ value = {}, low = {}, high = {} }}\n", knob.name, knob.value, knob.low,
                        knob.high);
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
