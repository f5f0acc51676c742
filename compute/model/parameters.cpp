#include "compute/model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <glm/geometric.hpp>
#include <limits>

#include "compute/model/input_error.hpp"
#include "compute/model/reference.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr std::size_t sample_limit = 65536;
constexpr std::size_t few_bodies = 64;

/// Fewer, heavier particles with about the same field.
Particles thinned(const Particles& particles) {
  const std::vector<std::size_t> kept = spread_indices(particles.size(), sample_limit);
  Particles result;
  result.reserve(kept.size());
  for (std::size_t k = 0; k < kept.size(); ++k) {
    const std::size_t end = k + 1 < kept.size() ? kept[k + 1] : particles.size();
    Particle merged = particles[kept[k]];
    for (std::size_t i = kept[k] + 1; i < end; ++i) merged.mass += particles[i].mass;
    result.push_back(merged);
  }
  return result;
}

/// Infinite if nothing moves or pulls.
double own_time_step(const Particles& particles, double gravitational_constant, double softening) {
  const Particles field = thinned(particles);
  const auto points = sample(field, &Particle::position, sample_limit);
  const auto velocities = sample(field, &Particle::velocity, sample_limit);
  // Thinning makes neighbours heavier, so their pull is softened to match.
  const double coarsening =
      std::cbrt(static_cast<double>(particles.size()) / static_cast<double>(field.size()));

  const glm::dvec3 drift = median(velocities);
  std::vector<double> steps;
  double motion = 0;
  double binding = 0;
  for (const std::size_t i : spread_indices(field.size(), 256)) {
    const Force force = reference_force(field, i, gravitational_constant, softening * coarsening);
    const double pull = glm::length(force.acceleration);
    motion += field[i].mass * glm::dot(velocities[i] - drift, velocities[i] - drift);
    binding -= field[i].mass * force.potential / 2;
    // Without softening this gives a binary about 200 steps an orbit.
    const double length = std::max(softening, 0.01 * nearest_distance(points, points[i]));
    if (pull > 0 && length > 0) steps.push_back(0.25 * std::sqrt(length / pull));
  }
  double step = steps.empty() ? std::numeric_limits<double>::infinity() : quantile(steps, 0.02);

  const double radius = enclosing_radius(points, median(points), 0.5);
  // A cold system falls in until its motion or its softening stops it, and its pull grows as it shrinks.
  if (radius > 0 && binding > 0)
    step *= std::clamp(std::max(2 * motion / binding, 1.5 * softening / radius), 0.1, 1.0);
  const double speed = enclosing_radius(velocities, drift, 0.5);
  if (radius > 0 && speed > 0) step = std::min(step, 0.05 * radius / speed);
  return step;
}

double rounded_step(double step) {
  return std::isinf(step) ? 1 : round_to_two_digits(step);
}

}  // namespace

double round_to_two_digits(double value) {
  const std::string text = fmt::format("{:.1e}", value);
  std::from_chars(text.data(), text.data() + text.size(), value);
  return value;
}

std::string fingerprint(const Parameters& parameters) {
  std::string text;
  const auto add = [&](auto... values) { ((text += fmt::format("{} ", static_cast<double>(values))), ...); };
  const auto add_vectors = [&](auto... vectors) { (add(vectors.x, vectors.y, vectors.z), ...); };
  const Parameters& p = parameters;
  add(p.gravitational_constant, p.softening, p.time_step, p.precision, p.solver, p.accuracy, p.integrator,
      p.block_steps, p.step_tolerance, p.kernel, p.self_gravity);
  const auto& [fields, obstacles, nozzle, force] = p.surroundings;
  for (const ExternalField& field : fields) {
    add(field.model, field.mass, field.radius, field.height);
    add_vectors(field.acceleration, field.position);
  }
  for (const Obstacle& obstacle : obstacles) {
    add(obstacle.shape, obstacle.radius, obstacle.restitution);
    add_vectors(obstacle.position, obstacle.normal);
  }
  if (nozzle) {
    add(nozzle->spread, nozzle->period);
    add_vectors(nozzle->position, nozzle->velocity);
  }
  if (!force) return text;
  for (const Knob& knob : force->knobs) add(knob.value);
  return text + force->code;
}

Preferences preferences_for(const Parameters& parameters) {
  const Parameters& p = parameters;
  return {p.time_step,
          p.precision,
          p.solver,
          p.accuracy,
          p.integrator,
          p.block_steps,
          p.adaptive() ? std::optional(p.step_tolerance) : std::nullopt,
          p.kernel,
          p.own_softenings,
          p.type_softenings,
          p.self_gravity,
          p.surroundings,
          p.softening};
}

void adopt(const Preferences& wanted, Parameters& parameters) {
  const auto take = [](const auto& given, auto& value) { value = given.value_or(value); };
  take(wanted.time_step, parameters.time_step);
  take(wanted.precision, parameters.precision);
  take(wanted.solver, parameters.solver);
  take(wanted.accuracy, parameters.accuracy);
  take(wanted.integrator, parameters.integrator);
  take(wanted.block_steps, parameters.block_steps);
  take(wanted.step_tolerance, parameters.step_tolerance);
  take(wanted.softening, parameters.softening);
  take(wanted.kernel, parameters.kernel);
  take(wanted.own_softenings, parameters.own_softenings);
  take(wanted.type_softenings, parameters.type_softenings);
  take(wanted.self_gravity, parameters.self_gravity);
  parameters.surroundings = wanted.surroundings;
}

Preferences merged(const Preferences& user, Preferences input) {
  if (user.precision == Precision::fp64 || user.integrator == IntegratorKind::hermite ||
      user.self_gravity == false)
    input.solver.reset();
  if (user.solver == SolverKind::tree) input.precision.reset();
  if (user.softening) {
    input.own_softenings.reset();
    input.type_softenings.reset();
  }
  // A step and a tolerance are those of one scheme.
  const bool had_hermite = input.integrator == IntegratorKind::hermite;
  const IntegratorKind integrator = user.integrator.value_or(
      had_hermite && user.solver != SolverKind::tree ? IntegratorKind::hermite : IntegratorKind::leapfrog);
  const bool has_hermite = integrator == IntegratorKind::hermite;
  const bool was_adaptive = had_hermite || input.block_steps == true;
  if (had_hermite != has_hermite) {
    input.integrator = integrator;
    input.step_tolerance.reset();
  }
  if (was_adaptive && !has_hermite && !user.block_steps.value_or(input.block_steps == true))
    input.time_step.reset();

  const auto either = [&](auto member) { return user.*member ? user.*member : input.*member; };
  Surroundings around = user.surroundings;
  if (around.fields.empty()) around.fields = input.surroundings.fields;
  if (around.obstacles.empty()) around.obstacles = input.surroundings.obstacles;
  if (!around.nozzle) around.nozzle = input.surroundings.nozzle;
  if (!around.force) around.force = input.surroundings.force;
  using P = Preferences;
  return {either(&P::time_step),       either(&P::precision),    either(&P::solver),
          either(&P::accuracy),        either(&P::integrator),   either(&P::block_steps),
          either(&P::step_tolerance),  either(&P::kernel),       either(&P::own_softenings),
          either(&P::type_softenings), either(&P::self_gravity), around,
          either(&P::softening)};
}

void check_parameters(const Parameters& parameters) {
  const Parameters& p = parameters;
  const bool hermite = p.integrator == IntegratorKind::hermite;
  const bool tree = p.solver == SolverKind::tree;
  const auto negative = [](const std::optional<double>& softening) {
    return softening && !(*softening >= 0);
  };
  for (const auto& [unsound, fault] : std::initializer_list<std::pair<bool, const char*>>{
           {!(p.gravitational_constant > 0), "G must be above 0"},
           {negative(p.softening) || std::ranges::any_of(p.type_softenings, negative),
            "the softening must not be negative"},
           {tree && p.precision == Precision::fp64,
            "the tree solver works in single precision; use --solver direct or --precision single"},
           {tree && hermite,
            "the Hermite integrator needs jerks, which the tree does not give; use --solver direct or "
            "--integrator leapfrog"},
           {tree && !p.self_gravity, "with no self-gravity, the tree has nothing to do; use --solver direct"},
           {hermite && p.surroundings.nozzle, "a nozzle needs leapfrog; use --integrator leapfrog"},
           {std::clamp(p.step_tolerance, least_step_tolerance, largest_step_tolerance) != p.step_tolerance,
            "the step tolerance must be from 1e-10 to 1000"}}) {
    if (unsound) throw InputError(fault);
  }
  check_surroundings(p.surroundings);
}

std::optional<double> stated_softening(const Snapshot& snapshot) {
  if (snapshot.softening) return snapshot.softening;
  std::vector<double> known;
  for (const std::size_t i : spread_indices(snapshot.softenings.size(), sample_limit)) {
    if (snapshot.softenings[i] > 0) known.push_back(snapshot.softenings[i]);
  }
  return known.empty() ? std::nullopt : std::optional(quantile(known, 0.5));
}

double default_softening(const Particles& particles) {
  if (particles.size() <= few_bodies) return 0;
  const auto points = sample(particles, &Particle::position, sample_limit);
  return round_to_two_digits(neighbour_spacing(points, particles.size(), 0.25));
}

double default_time_step(const Particles& particles, double gravitational_constant, double softening) {
  return rounded_step(own_time_step(particles, gravitational_constant, softening));
}

double default_time_step(const Particles& particles, const Parameters& parameters) {
  const double constant = parameters.gravitational_constant;
  const std::vector<ExternalField>& fields = parameters.surroundings.fields;
  Particles massive;
  const bool tracers = count_massive(particles) < particles.size();
  if (tracers)
    std::ranges::copy_if(particles, std::back_inserter(massive),
                         [](const Particle& particle) { return particle.mass > 0; });
  double softening = parameters.softening;
  for (const std::optional<double>& own : parameters.type_softenings)
    softening = std::min(softening, own.value_or(softening));
  double step = own_time_step(particles, parameters.self_gravity ? constant : 0, softening);
  // A sample of many tracers would miss the few that pull them.
  if (!massive.empty() && parameters.self_gravity) {
    if (massive.size() > 1) step = std::min(step, own_time_step(massive, constant, softening));
    massive = thinned(massive);
  }

  // About 200 steps for an orbit in the fields or about the masses, and 100 for a fall through the system.
  const auto points = sample(particles, &Particle::position, 256);
  const glm::dvec3 middle = median(points);
  const double size = enclosing_radius(points, middle, 0.9);
  std::vector<double> steps;
  for (const std::size_t i : spread_indices(particles.size(), 256)) {
    const glm::dvec3 point = particles[i].position;
    double rate = 0;
    for (const ExternalField& field : fields) {
      const double length = field.model == FieldModel::uniform
                                ? size
                                : std::hypot(glm::distance(point, field.position), field.height);
      if (length > 0) rate += glm::length(field_force({field}, point, constant).acceleration) / length;
    }
    if (parameters.self_gravity && particles[i].mass == 0 && massive.size() <= few_bodies) {
      for (const Particle& body : massive) {
        const double distance = std::hypot(glm::distance(point, body.position), softening);
        if (distance > 0) rate += constant * body.mass / std::pow(distance, 3);
      }
    }
    if (rate > 0) steps.push_back(0.03 / std::sqrt(rate));
  }
  if (!steps.empty()) step = std::min(step, quantile(steps, 0.02));
  step = rounded_step(step);
  return round_to_two_digits(parameters.adaptive() ? step * block_step_factor(particles.size()) : step);
}

double block_step_factor(std::size_t count) {
  // The trails of a few bodies have a mark at most once a step.
  return count <= few_bodies ? 2 : 16;
}

double default_step_tolerance(std::size_t count, const Parameters& parameters) {
  if (parameters.integrator == IntegratorKind::leapfrog) return Parameters().step_tolerance;
  return count <= 16 && parameters.precision == Precision::fp64 ? 1e-5 : 0.01;
}

}  // namespace polyglow
