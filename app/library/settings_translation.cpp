#include "app/library/settings_translation.hpp"

#include <fmt/format.h>

#include "app/io/scene/physics_tables.hpp"
#include "app/library/translation.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/preferences.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

/// Overrides a preference with a member of the public settings, if that is set. The public enumerations are
/// in the same order as the engine's.
template <typename Value>
void take_setting(std::string_view key, const std::optional<Value>& given, Preferences& wanted) {
  if (!given) return;
  const Setting& setting = *find_setting(key);
  const SettingValue value = to_setting_value(*given);
  if (!setting.accepts(value)) {
    if (const auto* number = std::get_if<double>(&value))
      throw InputError(fmt::format("{} must be {}, not {}", setting.keyword, setting.range.words(), *number));
    throw InputError(setting.choices.empty()
                         ? fmt::format("{} must be {}", setting.keyword, setting.range.words())
                         : fmt::format("{} is none of its choices", setting.keyword));
  }
  setting.member.set_wanted(wanted, value);
}

Preferences read_tables(const std::string& text) try {
  const TomlTable top(text);
  top.allow(physics_keys);
  if (read_run_times(top).time_step)
    top.table("solver")->fail("dt", "dt has no unit here; convert it with time_of()");
  Preferences wanted = read_physics(top);
  if (auto& force = wanted.external_forces.force; force && !force->file.empty())
    force->code = read_force_code(force->file);
  return wanted;
} catch (const InputError& error) {
  throw InputError(fmt::format("the tables of physics: {}", error.what()));
}

ExternalForces external_forces_from(const v1::Settings& settings) {
  ExternalForces all;
  for (const v1::Field& own : settings.fields) {
    if (own.model > v1::Field::Model::milky_way) throw InputError("a field's model is none of its choices");
    ExternalField given{static_cast<FieldModel>(own.model),
                        own_vector(own.acceleration),
                        own_vector(own.position),
                        own.mass,
                        own.radius,
                        own.height,
                        {},
                        own.speed,
                        own_vector(own.axes),
                        own.width,
                        own.angle,
                        own.pattern_speed};
    // Only the members that the model uses are taken.
    const std::vector<Property> used = properties_of(all.fields.emplace_back(ExternalField{given.model}));
    const std::vector<Property> values = properties_of(given);
    for (std::size_t k = 0; k < used.size(); ++k) std::ranges::copy(values[k].values, used[k].values.begin());
    if (const auto& samples = own.samples)
      all.fields.back().grid = std::make_shared<const PotentialGrid>(
          GridShape{samples->scale, samples->spacing, samples->radii, samples->azimuths}, samples->values);
  }
  for (const v1::Obstacle& own : settings.obstacles) {
    if (own.shape > v1::Obstacle::Shape::plane)
      throw InputError("an obstacle's shape is none of its choices");
    all.obstacles.push_back({static_cast<Shape>(own.shape), own_vector(own.position), own.radius,
                             own_vector(own.normal), own.restitution});
  }
  if (const auto& own = settings.nozzle)
    all.nozzle = {own_vector(own->position), own_vector(own->velocity), own->spread, own->period};
  if (settings.force) {
    all.force = {"", settings.force->code};
    for (const auto& [name, value] : settings.force->parameters)
      all.force->parameters.push_back(make_force_parameter(name, value));
  }
  check_external_forces(all);
  return all;
}

void add_external_forces(const ExternalForces& all, v1::Settings& settings) {
  for (const ExternalField& own : all.fields) {
    settings.fields.push_back({static_cast<v1::Field::Model>(own.model),
                               own.mass,
                               own.radius,
                               own.height,
                               public_vector(own.position),
                               public_vector(own.acceleration),
                               {},
                               own.speed,
                               public_vector(own.axes),
                               own.width,
                               own.angle,
                               own.pattern_speed});
    if (!own.grid) continue;
    const auto& [scale, spacing, radii, azimuths] = own.grid->shape();
    settings.fields.back().samples = {scale, spacing, radii, azimuths, own.grid->values()};
  }
  for (const Obstacle& own : all.obstacles)
    settings.obstacles.push_back({static_cast<v1::Obstacle::Shape>(own.shape), public_vector(own.position),
                                  own.radius, public_vector(own.normal), own.restitution});
  if (const auto& own = all.nozzle)
    settings.nozzle = {public_vector(own->position), public_vector(own->velocity), own->spread, own->period};
  if (!all.force) return;
  settings.force = {all.force->code};
  for (const ForceParameter& parameter : all.force->parameters)
    settings.force->parameters[parameter.name] = parameter.value;
}

BoxRequest box_request_from(const v1::Settings& settings) {
  if (settings.box && !SettingRange::above(0).contains(*settings.box))
    throw InputError("box must be above 0");
  BoxRequest request{settings.box};
  const auto& [omega_matter, omega_lambda, h, redshift] = settings.cosmology;
  const std::array values{omega_matter, omega_lambda, h, redshift};
  try {
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (const auto& value = values.at(k)) set_cosmology_value(request, cosmology_values.at(k).name, *value);
    }
  } catch (const InputError& error) {
    throw InputError(fmt::format("cosmology must be {}", error.what()));
  }
  return request;
}

/// Returns the tables, and the members that they override.
Preferences tables_and_later_members(const v1::Settings& s) {
  Preferences members{.external_forces = external_forces_from(s)};
  take_setting("step_tolerance", s.step_tolerance, members);
  take_setting("softening_kernel", s.softening_kernel, members);
  take_setting("own_softenings", s.own_softenings, members);
  take_setting("self_gravity", s.self_gravity, members);
  if (s.type_softenings != TypeSoftenings())
    take_setting("type_softenings", std::optional(s.type_softenings), members);
  Preferences tables = read_tables(s.physics);
  // A common softening among the members replaces the tables' other softenings, but not the members'.
  if (s.softening) {
    tables.own_softenings.reset();
    tables.type_softenings.reset();
  }
  return s.physics.empty() ? members : merged(tables, members);
}

}  // namespace

Options options_from(const v1::Settings& settings) {
  const v1::Settings& s = settings;
  Options options;
  options.is_hosted = true;
  options.preferences = tables_and_later_members(s);
  options.plan = {s.devices, s.shares};
  if (!std::ranges::all_of(s.shares, [](double share) { return std::isfinite(share) && share >= 0; }))
    throw InputError("shares must be finite, and 0 or more");
  if (s.count && (s.count == 0 || s.count > max_particles))
    throw InputError(fmt::format("count must be from 1 to {}", max_particles));
  options.count = s.count;
  options.seed = s.seed;
  Preferences& wanted = options.preferences;
  take_setting("G", s.gravitational_constant, wanted);
  take_setting("softening", s.softening, wanted);
  take_setting("dt", s.time_step, wanted);
  take_setting("accuracy", s.accuracy, wanted);
  take_setting("solver", s.solver, wanted);
  take_setting("precision", s.precision, wanted);
  take_setting("integrator", s.integrator, wanted);
  take_setting("block_steps", s.block_steps, wanted);
  // Simulation::settings() gives false here for an integrator that has no shared steps, and must be accepted
  // back.
  if (wanted.integrator && traits_of(*wanted.integrator).always_adaptive && wanted.block_steps == false)
    wanted.block_steps.reset();
  options.trust = s.trust;
  options.isolated = s.isolated;
  options.box = box_request_from(s);
  return options;
}

v1::Settings public_settings(const Parameters& parameters, const WorkerPlan& plan) {
  const Parameters& p = parameters;
  v1::Settings settings{.devices = plan.devices,
                        .shares = plan.shares,
                        .gravitational_constant = p.gravitational_constant,
                        .softening = p.softening,
                        .time_step = p.time_step,
                        .solver = static_cast<v1::Solver>(p.solver),
                        .accuracy = p.accuracy,
                        .precision = static_cast<v1::Precision>(p.precision),
                        .integrator = static_cast<v1::Integrator>(p.integrator),
                        .block_steps = p.block_steps,
                        // Asking for a tolerance would ask for block steps.
                        .step_tolerance = p.adaptive() ? std::optional(p.step_tolerance) : std::nullopt,
                        .softening_kernel = static_cast<v1::SofteningKernel>(p.kernel),
                        .own_softenings = p.own_softenings,
                        .type_softenings = p.type_softenings,
                        .self_gravity = p.self_gravity};
  add_external_forces(p.external_forces, settings);
  return settings;
}

}  // namespace polyglow
