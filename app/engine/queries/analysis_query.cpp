#include "app/engine/queries/analysis_query.hpp"

#include <glm/geometric.hpp>
#include <numbers>

#include "app/engine/queries/queries.hpp"
#include "compute/model/analysis/core.hpp"
#include "compute/model/analysis/orbital_elements.hpp"

namespace polyglow {
namespace {

static_assert(AnalysisRequest::most_bins + 1 == MOST_SHELLS);

constexpr std::size_t core_sample_size = 32768;
/// Unbinding ends when a round removes less than this fraction of the mass that is left.
constexpr double settled_loss = 2e-4;
constexpr int most_unbinding_rounds = 40;

/// Returns those particles as they are now, in the input's units.
Particles present_particles(Deployment& workers, const RunModel& model,
                            std::span<const std::size_t> indices) {
  Particles particles = pick_particles(*model.input, indices);
  if (indices.empty()) return particles;
  const std::vector<SampledParticle> sample = sample_particles(workers, indices);
  for (std::size_t k = 0; k < particles.size(); ++k) {
    particles[k].position = model.units.from_device(sample[k].position());
    particles[k].velocity = sample[k].velocity * model.units.velocity();
  }
  return particles;
}

cl_uint type_bit(const ComponentAnalysis& component) {
  return 1U << (component.label.index() % type_count);
}

ExactTotals sum_selected(Deployment& workers, const Selection& selection) {
  ExactTotals sum;
  for (const ExactTotals& part :
       workers.gather([selection](Worker& worker) { return worker.analysis().sum_selected(selection); }))
    sum += part;
  return sum;
}

/// Returns the sets of components that hold each other together: those of one group whose cores coincide.
std::vector<std::vector<std::size_t>> find_objects(std::span<const ComponentAnalysis> components,
                                                   std::span<const Core> cores) {
  std::vector<std::vector<std::size_t>> objects;
  for (std::size_t k = 0; k < components.size(); ++k) {
    const auto joined = std::ranges::find_if(objects, [&](const std::vector<std::size_t>& members) {
      return std::ranges::any_of(members, [&](std::size_t other) {
        return components[other].label.group == components[k].label.group &&
               cores[other].coincides_with(cores[k]);
      });
    });
    (joined == objects.end() ? objects.emplace_back() : *joined).push_back(k);
  }
  return objects;
}

/// Removes the unbound particles of a selection, and finds the potential of the rest, until that settles.
/// Returns false if stopped.
bool unbind(Deployment& workers, Selection selection, double tolerance_scale, const std::stop_token& stop) {
  double mass = sum_selected(workers, selection).value(SUM_MASS);
  for (int round = 0; round < most_unbinding_rounds && mass > 0; ++round) {
    if (!workers.pool().all([=](Worker& worker) {
          return worker.analysis().find_potentials(selection, tolerance_scale, stop);
        }))
      return false;
    selection.bound_only = true;
    const double before = std::exchange(mass, sum_selected(workers, selection).value(SUM_MASS));
    if (before - mass <= settled_loss * before) break;
  }
  return true;
}

/// Sets the bound mass, the energies and the velocity of an object's components. Returns false if stopped.
bool measure_bound_parts(Deployment& workers, const Units& units, std::span<ComponentAnalysis> components,
                         std::span<const std::size_t> members, double tolerance_scale,
                         const std::stop_token& stop) {
  Selection object{components[members.front()].label.group};
  double mass = 0;
  std::size_t count = 0;
  for (const std::size_t k : members) {
    object.types |= type_bit(components[k]);
    object.frame += components[k].mass * components[k].velocity / units.velocity();
    mass += components[k].mass;
    count += components[k].count;
  }
  // A single body is in one piece.
  if (count == 1) components[members.front()].bound_mass = mass;
  if (count == 1 || mass == 0) return true;
  object.frame /= mass;
  if (!unbind(workers, object, tolerance_scale, stop)) return false;
  for (const std::size_t k : members) {
    ComponentAnalysis& own = components[k];
    const ExactTotals sums = sum_selected(workers, {object.group, type_bit(own), object.frame, true});
    own.bound_mass = sums.value(SUM_MASS) * units.mass;
    if (own.bound_mass == 0) continue;
    const Totals totals = sums.rounded(units);
    const glm::dvec3 drift = totals.momentum / own.bound_mass;
    own.velocity = object.frame * units.velocity() + drift;
    own.kinetic = totals.kinetic - glm::dot(totals.momentum, drift) / 2;
    own.potential = totals.potential;
  }
  return true;
}

/// `fastest` is about the greatest speed of a particle relative to the component.
std::vector<Shell> measure_profile(Deployment& workers, const Units& units,
                                   const ComponentAnalysis& component, std::span<const double> edges,
                                   double fastest) {
  std::vector<Shell> shells;
  if (edges.empty()) return shells;
  // The weights add up to about 2^60, and nearly all speeds are below 1, so no sum overflows.
  const bool tracers = component.mass == 0;
  const double scale = std::ldexp(
      1.0, 60 - std::ilogb(tracers ? static_cast<double>(component.count) : component.mass / units.mass));
  const double speed = fastest > 0 ? 4 * fastest : units.speed();
  ProfileQuery query{static_cast<cl_uint>(component.label.index()),
                     units.to_device(component.centre),
                     tracers ? -scale : scale,
                     {component.velocity / units.velocity(), units.velocity() / speed},
                     component.axis};
  for (const double edge : edges) query.edges.push_back(static_cast<float>(edge / units.length));
  const ShellSums sums = sum_shells(workers, query);

  const auto sum = [&](std::size_t shell, int quantity) {
    return static_cast<double>(sums.at(shell * SHELL_QUANTITIES + static_cast<std::size_t>(quantity)));
  };
  const double mass_unit = tracers ? 0 : units.mass / scale;
  double enclosed = sum(0, SHELL_MASS) * mass_unit;
  for (std::size_t k = 1; k < edges.size(); ++k) {
    const double weight = sum(k, SHELL_MASS);
    const double volume = 4 * std::numbers::pi / 3 * (std::pow(edges[k], 3) - std::pow(edges[k - 1], 3));
    enclosed += weight * mass_unit;
    Shell shell{edges[k - 1], edges[k], static_cast<std::size_t>(sum(k, SHELL_COUNT)),
                weight * mass_unit / volume, enclosed};
    for (int part = 0; part < 3; ++part) {
      const double mean = weight > 0 ? sum(k, SHELL_VELOCITY + part) / weight : NAN;
      shell.mean_velocity[part] = speed * mean;
      shell.dispersion[part] =
          weight > 0 ? speed * std::sqrt(std::max(sum(k, SHELL_SQUARES + part) / weight - mean * mean, 0.0))
                     : NAN;
    }
    shells.push_back(shell);
  }
  return shells;
}

}  // namespace

std::optional<Analysis> analyse_system(Deployment& workers, const RunModel& model, double tolerance_scale,
                                       const AnalysisRequest& request, const std::stop_token& stop) {
  const Snapshot& input = *model.input;
  const Units& units = model.units;
  Analysis analysis = outline_analysis(input);
  const std::vector<std::size_t> bodies = bodies_with_orbits(input);
  analysis.orbits = find_orbits(bodies, present_particles(workers, model, bodies),
                                model.physics.parameters.gravitational_constant);

  workers.pool().each([](Worker& worker) { worker.analysis().begin_unbinding(); });
  std::vector<Core> cores;
  for (ComponentAnalysis& own : analysis.components) {
    // If a group has two galaxies, all of its components are measured about the same one.
    const auto first = static_cast<std::size_t>(
        std::ranges::find(analysis.components, own.label.group,
                          [](const ComponentAnalysis& each) { return each.label.group; }) -
        analysis.components.begin());
    const Core& core = cores.emplace_back(
        find_core(present_particles(workers, model, spread_over(input, own, core_sample_size)),
                  first < cores.size() ? &cores[first] : nullptr));
    own.off_centre = core.off_centre;
    own.mass = sum_selected(workers, {own.label.group, type_bit(own)}).value(SUM_MASS) * units.mass;
    own.centre = core.centre;
    own.velocity = core.velocity;
    own.axis = core.axis;
  }
  const bool finished = std::ranges::all_of(
      find_objects(analysis.components, cores), [&](const std::vector<std::size_t>& members) {
        return measure_bound_parts(workers, units, analysis.components, members, tolerance_scale, stop);
      });
  workers.pool().each([](Worker& worker) { worker.analysis().end_unbinding(); });
  if (!finished) return std::nullopt;

  for (std::size_t k = 0; k < cores.size(); ++k) {
    ComponentAnalysis& own = analysis.components[k];
    if (own.count > 1)
      own.radii = measure_radii(workers, units, units.to_device(own.centre), own.mass / units.mass,
                                own.label.index());
    const std::size_t bins = request.bins.value_or(std::min<std::size_t>(own.count / 100, 24));
    own.profile = measure_profile(workers, units, own,
                                  request.edges.empty() ? cores[k].shell_edges(bins) : request.edges,
                                  cores[k].speeds.back());
  }
  return analysis;
}

}  // namespace polyglow
