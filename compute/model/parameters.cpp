#include "compute/model/parameters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "compute/model/input_error.hpp"
#include "compute/model/statistics.hpp"

namespace polyglow {
namespace {

constexpr std::size_t sample_limit = 65536;

}  // namespace

SharedList::SharedList(std::vector<double> values)
    : values_(std::make_shared<const std::vector<double>>(std::move(values))),
      least_(std::ranges::min(*values_)),
      most_(std::ranges::max(*values_)) {}

bool SharedList::operator==(const SharedList& other) const {
  return values_ == other.values_ || std::ranges::equal(values(), other.values());
}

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
  const auto& [fields, obstacles, nozzle, force] = p.external_forces;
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
  for (const ForceParameter& knob : force->parameters) add(knob.value);
  return text + force->code;
}

bool same_forces(const Parameters& a, Parameters b) {
  b.time_step = a.time_step;
  b.step_tolerance = a.step_tolerance;
  b.automatic = a.automatic;
  if (a.external_forces.force && b.external_forces.force) b.external_forces.force = a.external_forces.force;
  return a == b;
}

Preferences preferences_for(const Parameters& parameters) {
  const Parameters& p = parameters;
  const Automatic& automatic = p.automatic;
  const auto unless = [](bool chosen, auto value) { return chosen ? std::nullopt : std::optional(value); };
  return {unless(automatic.time_step, p.time_step),
          unless(automatic.precision, p.precision),
          unless(automatic.solver, p.solver),
          p.accuracy,
          unless(automatic.integrator, p.integrator),
          unless(automatic.block_steps, p.block_steps),
          unless(automatic.step_tolerance || !p.adaptive(), p.step_tolerance),
          p.kernel,
          p.own_softenings,
          p.type_softenings,
          p.self_gravity,
          p.external_forces,
          unless(automatic.softening, p.softening)};
}

Preferences preferences_after_edit(const Parameters& old, const Parameters& edited, const Parameters& now) {
  const auto changed = [&](auto member) {
    return old.*member == edited.*member ? std::nullopt : std::optional(edited.*member);
  };
  using P = Parameters;
  Preferences wanted = merged(
      {changed(&P::time_step),
       changed(&P::precision),
       changed(&P::solver),
       changed(&P::accuracy),
       changed(&P::integrator),
       changed(&P::block_steps),
       changed(&P::step_tolerance),
       changed(&P::kernel),
       changed(&P::own_softenings),
       changed(&P::type_softenings),
       changed(&P::self_gravity),
       {},
       edited.automatic.softening == old.automatic.softening ? changed(&P::softening) : edited.softening},
      preferences_for(now));
  wanted.external_forces = edited.external_forces;
  return wanted;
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
  parameters.external_forces = wanted.external_forces;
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
  ExternalForces around = user.external_forces;
  if (around.fields.empty()) around.fields = input.external_forces.fields;
  if (around.obstacles.empty()) around.obstacles = input.external_forces.obstacles;
  if (!around.nozzle) around.nozzle = input.external_forces.nozzle;
  if (!around.force) around.force = input.external_forces.force;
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
           {hermite && p.external_forces.nozzle, "a nozzle needs leapfrog; use --integrator leapfrog"},
           {std::clamp(p.step_tolerance, least_step_tolerance, largest_step_tolerance) != p.step_tolerance,
            "the step tolerance must be from 1e-10 to 1000"}}) {
    if (unsound) throw InputError(fault);
  }
  check_external_forces(p.external_forces);
}

std::optional<double> stated_softening(const Snapshot& snapshot) {
  if (snapshot.softening) return snapshot.softening;
  std::vector<double> known;
  for (const std::size_t i : spread_indices(snapshot.softenings.size(), sample_limit)) {
    if (snapshot.softenings[i] > 0) known.push_back(snapshot.softenings[i]);
  }
  return known.empty() ? std::nullopt : std::optional(quantile(known, 0.5));
}

}  // namespace polyglow
