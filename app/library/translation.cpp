#include "app/library/translation.hpp"

#include <fmt/format.h>

#include "app/engine/failure.hpp"
#include "app/io/formats/snapshot_file.hpp"
#include "app/io/scene/physics_tables.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

constexpr int largest_side = 16384;

glm::dvec3 own_vector(const v1::Vector& vector) {
  return {vector[0], vector[1], vector[2]};
}

/// The two enumerations are in one order.
template <typename To, typename From>
void take_choice(std::optional<From> from, From last, const char* name, std::optional<To>& to) {
  if (from > last) throw InputError(fmt::format("{} is none of its choices", name));
  if (from) to = static_cast<To>(*from);
}

void take_number(std::optional<double> from, bool sound, const char* rule, std::optional<double>& to) {
  if (!from) return;
  if (!sound || !std::isfinite(*from)) throw InputError(fmt::format("{}, not {}", rule, *from));
  to = from;
}

void take_tables(const std::string& text, Options& options) try {
  const TomlTable top(text);
  top.allow({"solver", "field", "obstacle", "nozzle", "force"});
  options.preferences = read_physics(top);
  options.softening = options.preferences.softening;
  if (const auto solver = top.table("solver")) options.gravitational_constant = solver->positive("G");
  if (auto& force = options.preferences.external_forces.force; force && !force->file.empty())
    force->code = read_force_code(force->file);
} catch (const InputError& error) {
  throw InputError(fmt::format("the tables of physics: {}", error.what()));
}

}  // namespace

std::string with_public_names(const std::string& message) {
  return spell_options(message, [](const OptionReference& reference) -> std::string {
    const auto [kind, key, value] = reference;
    if (kind == OptionReference::Kind::command)
      return key == "devices" ? "list_devices()" : as_flag(reference);
    if (kind == OptionReference::Kind::switch_on) return fmt::format("set {}", key);
    if (key == "precision" && !value.empty())
      return value == "single" ? "Precision::fp32" : "Precision::fp64";
    if (key == "solver" && !value.empty()) return fmt::format("Solver::{}", value);
    if (key == "integrator" && !value.empty()) return fmt::format("Integrator::{}", value);
    return std::string(key == "dt" ? "time_step" : key == "G" ? "gravitational_constant" : key);
  });
}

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
  take_number(s.gravitational_constant, s.gravitational_constant > 0,
              "gravitational_constant must be above 0", options.gravitational_constant);
  take_number(s.softening, s.softening >= 0, "softening must be 0 or more", options.softening);
  if (s.softening) {
    wanted.own_softenings.reset();
    wanted.type_softenings.reset();
  }
  take_number(s.time_step, s.time_step > 0, "time_step must be above 0", wanted.time_step);
  take_number(s.accuracy, s.accuracy >= least_accuracy && s.accuracy <= largest_accuracy,
              "accuracy must be from 1e-5 to 0.1", wanted.accuracy);
  take_choice(s.solver, v1::Solver::tree, "solver", wanted.solver);
  take_choice(s.precision, v1::Precision::fp64, "precision", wanted.precision);
  take_choice(s.integrator, v1::Integrator::hermite, "integrator", wanted.integrator);
  options.trust = s.trust;
  options.isolated = s.isolated;
  if (s.block_steps) wanted.block_steps = s.block_steps;
  // Hermite has no shared steps to ask for.
  if (wanted.integrator == IntegratorKind::hermite && wanted.block_steps == false) wanted.block_steps.reset();
  return options;
}

v1::Settings public_settings(const Parameters& parameters, const WorkerPlan& plan) {
  // Softenings that were chosen for each particle have no key, and the same particles get them again.
  Parameters p = all_given(parameters);
  p.automatic.softening = !p.chosen_softenings.empty();
  const auto& force = p.external_forces.force;
  return {plan.devices,
          plan.shares,
          p.gravitational_constant,
          p.softening,
          p.time_step,
          static_cast<v1::Solver>(p.solver),
          p.accuracy,
          static_cast<v1::Precision>(p.precision),
          static_cast<v1::Integrator>(p.integrator),
          p.block_steps,
          physics_tables(p, force ? "code = " + toml_string(force->code) : "")};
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
  take_number(view.distance, view.distance > 0, "a view's distance must be above 0", view_settings.distance);
  view_settings.exposure += view.exposure;
  std::optional<Colouring> colouring;
  take_choice(view.colouring, v1::Colouring::projected_density, "a view's colouring", colouring);
  if (colouring) view_settings.recolour(*colouring);
  return view_settings;
}

void throw_public_error() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const InputError& error) {
    throw v1::InputError(with_public_names(error.what()));
  } catch (const NotFinite& error) {
    throw v1::NotFiniteError(with_public_names(error.what()));
  } catch (const Inaccurate& error) {
    throw v1::AccuracyError(with_public_names(error.what()));
  } catch (const std::exception&) {
    throw v1::DeviceError(with_public_names(current_failure()));
  }
}

}  // namespace polyglow
