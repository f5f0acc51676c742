#include "compute/settings/survey/time_scales.hpp"

#include <cmath>
#include <glm/geometric.hpp>

#include "compute/model/parallel.hpp"
#include "compute/model/physics/softening.hpp"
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
  for (const ExternalField& field : parameters.external_forces.fields) {
    const double length = field.model == FieldModel::uniform
                              ? size
                              : std::hypot(glm::distance(point, field.position), field.height);
    if (length > 0)
      tide +=
          glm::length(field_force({field}, point, parameters.gravitational_constant).acceleration) / length;
  }
  return tide;
}

ProbeTimes probe_times(const Survey& survey, std::uint32_t index, const Parameters& parameters,
                       std::span<const double> own, double system_size) {
  const Particles& particles = survey.particles();
  const MassTree::Point point = point_of(particles, index);
  const double constant = parameters.gravitational_constant;
  const double outside = field_tide(parameters, point.position, system_size);
  ProbeTimes times;
  times.orbit = times.fastest_orbit = 1 / std::sqrt(outside);
  times.step = step_of_orbit * times.orbit;
  const auto partner = parameters.self_gravity ? survey.tree().partner(point) : std::nullopt;
  if (!partner) return times;

  const Particle& other = particles[partner->index];
  const double softening = std::max(softening_of(particles, index, own, parameters),
                                    softening_of(particles, partner->index, own, parameters));
  const MassTree::Field field = survey.tree().field(point, softening);
  const double pair_mass = constant * (point.mass + other.mass);
  const double approach = std::hypot(expected_approach(particles[index], other, constant), softening);
  times.orbit = 1 / std::sqrt(outside + constant * field.tide);
  times.fastest_orbit = std::min(times.orbit, approach * std::sqrt(approach / pair_mass));
  if (2 * (point.mass + other.mass) < survey.tree().mass())
    times.binary_orbit = radian_time(particles[index], other, constant);
  times.depth = constant * field.depth;
  times.encounter_depth = constant * std::max(point.mass, other.mass) / softening;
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
  std::vector<TimeScales> all;
  for (const FoundComponent& component : survey.components()) {
    // In a large system, a component's particles are alike, so a sample from all parts of it gives its time
    // scales.
    const std::vector<std::size_t> chosen =
        spread_indices(component.probes.size(), survey.particles().size() > 16384 ? 1024 : SIZE_MAX);
    std::vector<ProbeTimes> probes(chosen.size());
    for_each_index(probes.size(), 64, [&](std::size_t probe) {
      probes[probe] = probe_times(survey, component.probes[chosen[probe]], parameters, own, system_size);
    });
    all.push_back(summarise(component, probes, parameters.gravitational_constant));
  }
  return all;
}

}  // namespace polyglow
