#include "app/library/translation.hpp"

#include <fmt/format.h>

#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/physics_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {
namespace {

constexpr int largest_side = 16384;

glm::dvec3 own_vector(const v1::Vector& vector) {
  return {vector[0], vector[1], vector[2]};
}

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
    throw InputError(fmt::format("{} is none of its choices", setting.keyword));
  }
  setting.member.set_wanted(wanted, value);
}

void take_tables(const std::string& text, Options& options) try {
  const TomlTable top(text);
  top.allow(physics_keys);
  options.preferences = read_physics(top);
  if (auto& force = options.preferences.external_forces.force; force && !force->file.empty())
    force->code = read_force_code(force->file);
} catch (const InputError& error) {
  throw InputError(fmt::format("the tables of physics: {}", error.what()));
}

}  // namespace

Snapshot snapshot_from(std::span<const v1::Particle> particles, double time) {
  if (particles.empty()) throw InputError("there are no particles; give at least one");
  if (!std::isfinite(time)) throw InputError("the time must be finite");
  Snapshot snapshot{.particles = {}, .time = time};
  reserve_particles(snapshot.particles, particles.size());
  const bool softened =
      std::ranges::any_of(particles, [](const v1::Particle& own) { return own.softening != 0; });
  for (const v1::Particle& own : particles) {
    if (own.group >= group_count)
      throw InputError(fmt::format("particle {} has group {}; give one below {}",
                                   snapshot.particles.size() + 1, own.group, group_count));
    snapshot.particles.push_back({own.id,
                                  own.mass,
                                  own_vector(own.position),
                                  own_vector(own.velocity),
                                  {static_cast<ParticleType>(own.type), own.group}});
    if (softened) snapshot.softenings.push_back(own.softening);
  }
  if (const auto fault = first_fault(snapshot)) throw InputError(*fault);
  return snapshot;
}

std::vector<v1::Particle> particles_from(std::span<const double> masses, std::span<const double> positions,
                                         std::span<const double> velocities) {
  if (positions.size() != 3 * masses.size() ||
      (!velocities.empty() && velocities.size() != positions.size())) {
    throw InputError(
        fmt::format("{} masses need {} numbers for the positions and for any velocities, not {} and {}",
                    masses.size(), 3 * masses.size(), positions.size(), velocities.size()));
  }
  std::vector<v1::Particle> particles(masses.size());
  for (std::size_t i = 0; i < masses.size(); ++i) {
    particles[i] = {.mass = masses[i], .id = static_cast<std::int64_t>(i)};
    std::copy_n(&positions[3 * i], 3, particles[i].position.begin());
    if (!velocities.empty()) std::copy_n(&velocities[3 * i], 3, particles[i].velocity.begin());
  }
  return particles;
}

std::vector<v1::Particle> public_particles(const Particles& particles, std::span<const double> softenings) {
  std::vector<v1::Particle> all;
  all.reserve(particles.size());
  for (const Particle& own : particles)
    all.push_back({own.mass, public_vector(own.position), public_vector(own.velocity), own.id,
                   static_cast<std::uint8_t>(own.component.type), own.component.group,
                   softenings.empty() ? 0 : softenings[all.size()]});
  return all;
}

Options options_from(const v1::Settings& settings) {
  const v1::Settings& s = settings;
  Options options;
  take_tables(s.physics, options);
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
  if (s.softening) {
    wanted.own_softenings.reset();
    wanted.type_softenings.reset();
  }
  // Simulation::settings() gives false here for an integrator that has no shared steps, and must be accepted
  // back.
  if (wanted.integrator && traits_of(*wanted.integrator).always_adaptive && wanted.block_steps == false)
    wanted.block_steps.reset();
  options.trust = s.trust;
  options.isolated = s.isolated;
  return options;
}

v1::Settings public_settings(const Parameters& parameters, const WorkerPlan& plan) {
  // Softenings that were chosen for each particle cannot be written as a setting. They are left open, and the
  // same particles get them again.
  Parameters p = all_given(parameters);
  p.automatic.softening = !p.chosen_softenings.empty();
  const auto& force = p.external_forces.force;
  return {.devices = plan.devices,
          .shares = plan.shares,
          .gravitational_constant = p.gravitational_constant,
          .softening = p.softening,
          .time_step = p.time_step,
          .solver = static_cast<v1::Solver>(p.solver),
          .accuracy = p.accuracy,
          .precision = static_cast<v1::Precision>(p.precision),
          .integrator = static_cast<v1::Integrator>(p.integrator),
          .block_steps = p.block_steps,
          .physics = physics_tables(p, force ? "code = " + toml_string(force->code) : "")};
}

ViewSettings view_settings_from(const v1::View& view, ViewSettings view_settings) {
  if (std::min(view.width, view.height) < 1 || std::max(view.width, view.height) > largest_side)
    throw InputError(fmt::format("a picture has from 1 to {} pixels a side, not {}x{}", largest_side,
                                 view.width, view.height));
  const auto length = [](const std::optional<v1::Vector>& vector) {
    return vector ? glm::length(own_vector(*vector)) : 1;
  };
  if (!std::isnormal(length(view.from)) || !std::isnormal(length(view.up)))
    throw InputError("a view's from and up must be directions");
  if (!std::isfinite(length(view.target) + view.exposure))
    throw InputError("a view's target and exposure must be finite");
  if (view.target) view_settings.target = own_vector(*view.target);
  if (view.from) view_settings.from = glm::normalize(own_vector(*view.from));
  if (view.up && !view_settings.from)
    throw InputError("a view's up needs from, the direction of the camera; set it");
  if (view.up) view_settings.up = glm::normalize(own_vector(*view.up));
  if (view.distance && !SettingRange::above(0).contains(*view.distance))
    throw InputError(fmt::format("a view's distance must be above 0, not {}", *view.distance));
  if (view.distance) view_settings.distance = view.distance;
  view_settings.exposure += view.exposure;
  if (view.colouring > v1::Colouring::projected_density)
    throw InputError("a view's colouring is none of its choices");
  if (view.colouring) view_settings.recolour(static_cast<Colouring>(*view.colouring));
  return view_settings;
}

}  // namespace polyglow
