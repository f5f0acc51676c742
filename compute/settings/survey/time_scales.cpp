#include "compute/settings/survey/time_scales.hpp"

#include <cmath>
#include <glm/geometric.hpp>

#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/physics/softening.hpp"
#include "compute/model/ranks/collectives.hpp"
#include "compute/model/statistics.hpp"
#include "compute/settings/survey/binaries.hpp"

namespace polyglow {
namespace {

/// A step of this fraction of the time for one radian gives about 200 steps an orbit.
constexpr double step_of_orbit = 0.03;

struct ProbeTimes {
  double orbit = HUGE_VAL;
  double fastest_orbit = HUGE_VAL;
  double binary_orbit = HUGE_VAL;
  double step = HUGE_VAL;
  double depth = 0;
  double encounter_depth = 0;
};

/// Returns the square of the orbital frequency in the external fields. In a uniform field, it is that of a
/// fall through `size`.
double field_tide(const Parameters& parameters, glm::dvec3 point, double size) {
  double tide = 0;
  for (const ExternalField& field : elementary_fields(parameters.external_forces.fields)) {
    // A bar must not turn far in a step, however slowly the particle moves.
    tide += field.pattern_speed * field.pattern_speed;
    const double length = field.model == FieldModel::uniform
                              ? size
                              : std::hypot(glm::distance(point, field.position), field.height);
    if (length > 0)
      tide +=
          glm::length(field_force({field}, point, parameters.gravitational_constant).acceleration) / length;
  }
  return tide;
}

/// How a probe's partner and the other particles act on it.
struct ProbeGravity {
  Particle partner;
  double softening = 0;  ///< That of the pair.
  PointField field{};
};

/// Returns nothing for a probe that has no partner. `rows` are in this rank's slice.
std::vector<std::optional<ProbeGravity>> find_gravity(const Survey& survey, std::span<const std::size_t> rows,
                                                      const Parameters& parameters,
                                                      std::span<const double> own) {
  const Snapshot& system = survey.system();
  std::vector<std::optional<ProbeGravity>> found(rows.size());
  if (!parameters.self_gravity) return found;
  std::vector<PartnerSearch> searches;
  for (const std::size_t row : rows) searches.push_back({point_of(system, row)});
  survey.tree().search(searches);
  std::vector<std::size_t> paired;
  std::vector<std::size_t> partners;
  for (std::size_t k = 0; k < rows.size(); ++k) {
    if (!searches[k].partner) continue;
    paired.push_back(k);
    partners.push_back(*searches[k].partner);
  }
  const auto softening_in = [&](std::size_t row) {
    return softening_of(system.particles, row, own, parameters);
  };
  const std::vector<ProbeGravity> fetched = fetch_rows(system.slice(), partners, [&](std::size_t row) {
    return ProbeGravity{system.particles[row], softening_in(row)};
  });
  std::vector<FieldSum> sums;
  sums.reserve(paired.size());
  for (std::size_t k = 0; k < paired.size(); ++k)
    sums.push_back({searches[paired[k]].from, std::max(softening_in(rows[paired[k]]), fetched[k].softening)});
  const std::vector<PointField> fields = survey.tree().sum(sums);
  for (std::size_t k = 0; k < paired.size(); ++k)
    found[paired[k]] = {fetched[k].partner, sums[k].softening, fields[k]};
  return found;
}

ProbeTimes probe_times(const Particle& probe, const std::optional<ProbeGravity>& gravity,
                       const Parameters& parameters, double system_size, double system_mass) {
  const double constant = parameters.gravitational_constant;
  const double outside = field_tide(parameters, probe.position, system_size);
  ProbeTimes times;
  times.orbit = times.fastest_orbit = 1 / std::sqrt(outside);
  times.step = step_of_orbit * times.orbit;
  if (!gravity) return times;

  const auto& [other, softening, field] = *gravity;
  const double pair_mass = constant * (probe.mass + other.mass);
  const double approach = std::hypot(expected_approach(probe, other, constant), softening);
  times.orbit = 1 / std::sqrt(outside + constant * field.tide);
  times.fastest_orbit = std::min(times.orbit, approach * std::sqrt(approach / pair_mass));
  if (2 * (probe.mass + other.mass) < system_mass) times.binary_orbit = radian_time(probe, other, constant);
  times.depth = constant * field.depth;
  times.encounter_depth = constant * std::max(probe.mass, other.mass) / softening;
  // A softening bounds the acceleration, and so the step. Below a hundredth of the closest approach it
  // changes nothing.
  const double acceleration = constant * glm::length(field.acceleration);
  times.step =
      std::min(times.step, softening > 0.01 * approach
                               ? std::min(0.25 * std::sqrt(softening / acceleration), 0.5 * times.orbit)
                               : step_of_orbit * times.fastest_orbit);
  return times;
}

TimeScales summarise(const FoundComponent& component, std::span<const ProbeTimes> probes, double constant) {
  const auto part = [&](double ProbeTimes::*member, double fraction) {
    std::vector<double> values;
    for (const ProbeTimes& probe : probes) values.push_back(probe.*member);
    return quantile(std::move(values), fraction);
  };
  TimeScales scales{.typical = part(&ProbeTimes::orbit, 0.5),
                    .orbit = part(&ProbeTimes::orbit, 0.25),
                    .fastest_orbit = part(&ProbeTimes::fastest_orbit, 0),
                    .binary_orbit = part(&ProbeTimes::binary_orbit, 0),
                    .step = part(&ProbeTimes::step, 0.02),
                    .depth = part(&ProbeTimes::depth, 0.5),
                    .encounter_depth = part(&ProbeTimes::encounter_depth, 1)};
  for (const ProbeTimes& probe : probes)
    scales.step_rate += 1 / probe.step / static_cast<double>(probes.size());
  if (component.size == 0) return scales;
  const double crossing = component.size / component.speed;
  scales.step = std::min(scales.step, 0.1 * crossing);
  scales.step_rate = std::max(scales.step_rate, 10 / crossing);
  scales.orbit = std::min(scales.orbit, crossing);
  const double free_fall = component.size * std::sqrt(component.size / (constant * component.mass));
  const bool has_own_gravity =
      scales.depth > 0 && component.count > few_in_species && free_fall < 4 * crossing;
  if (has_own_gravity) scales.typical = std::min(crossing, 1.5 * free_fall);
  return scales;
}

}  // namespace

double expected_approach(const Particle& particle, const Particle& partner, double gravitational_constant) {
  return std::max(closest_approach(particle, partner, gravitational_constant),
                  0.01 * glm::distance(particle.position, partner.position));
}

std::vector<TimeScales> find_time_scales(const Survey& survey, const Parameters& parameters,
                                         std::span<const double> own) {
  const auto points = sample(survey.system(), &Particle::position, 4096);
  const glm::dvec3 middle = median(points);
  double system_size = enclosing_radius(points, middle, 0.9);
  for (const Obstacle& obstacle : parameters.external_forces.obstacles) {
    const glm::dvec3 offset = middle - obstacle.position;
    const double gap = obstacle.shape == Shape::plane ? glm::dot(offset, glm::normalize(obstacle.normal))
                                                      : glm::length(offset);
    system_size = std::max(system_size, gap);
  }
  const Snapshot& system = survey.system();
  std::vector<std::size_t> indices;
  std::vector<Share> of_component;
  for (const FoundComponent& component : survey.components()) {
    // In a large system, a component's particles are alike, so a sample from all parts of it gives its time
    // scales.
    const std::vector<std::size_t> chosen =
        spread_indices(component.probes.size(), system.count() > 16384 ? 1024 : SIZE_MAX);
    of_component.push_back({indices.size(), chosen.size()});
    for (const std::size_t probe : chosen) indices.push_back(component.probes[probe]);
  }
  const Share share = system.slice().own();
  std::vector<std::size_t> rows;
  for (const std::size_t index : indices) {
    if (share.holds(index)) rows.push_back(index - share.first);
  }
  std::ranges::sort(rows);
  std::vector<ProbeTimes> of_row(rows.size());
  // A field may open some dozens of subtrees, each with a question of its own.
  constexpr std::size_t weight_of_probe = 8;
  const auto time_rows = [&](Share batch) {
    const auto part = std::span(rows).subspan(batch.first, batch.count);
    const auto gravity = find_gravity(survey, part, parameters, own);
    for_each_index(batch.count, 1024, [&](std::size_t k) {
      of_row[batch.first + k] =
          probe_times(system.particles[part[k]], gravity[k], parameters, system_size, survey.tree().mass());
    });
  };
  in_batches(system.slice(), rows.size(), time_rows, weight_of_probe);
  const std::vector<ProbeTimes> probes = system.slice().pick(indices, [&](std::size_t row) {
    return of_row[static_cast<std::size_t>(std::ranges::lower_bound(rows, row) - rows.begin())];
  });
  std::vector<TimeScales> all;
  all.reserve(of_component.size());
  for (const auto& [first, count] : of_component) {
    all.push_back(summarise(survey.components()[all.size()], std::span(probes).subspan(first, count),
                            parameters.gravitational_constant));
  }
  return all;
}

}  // namespace polyglow
