#include "compute/model/units/units.hpp"

#include <algorithm>
#include <cmath>
#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include "compute/model/physics/field_potentials.hpp"
#include "compute/model/statistics.hpp"
#include "kernels/common/constants.h"

namespace polyglow {
namespace {

double power_of_two_near(double value) {
  return std::isnormal(value) ? std::ldexp(1.0, std::ilogb(value)) : 1;
}

/// Returns how far the external fields and obstacles extend from a position.
double extent_of(const ExternalForces& external_forces, glm::dvec3 place) {
  double extent = 0;
  for (const ExternalField& field : external_forces.fields) {
    if (field.model != FieldModel::uniform)
      extent = std::max(extent, glm::distance(field.position, place) + field.radius);
  }
  for (const Obstacle& obstacle : external_forces.obstacles)
    extent = std::max(extent, glm::distance(obstacle.position, place));
  return extent;
}

}  // namespace

Units choose_units(std::span<const glm::dvec3> points, double heaviest, double gravitational_constant,
                   double softening) {
  const glm::dvec3 middle = median(points);
  double radius = enclosing_radius(points, middle, 0.5);
  if (radius == 0) radius = enclosing_radius(points, middle, 1);

  Units units;
  units.length = power_of_two_near(std::max(radius, softening));
  // A system that is already about its origin keeps it, so positions stored in fp32 stay exact.
  units.origin = glm::trunc(middle / units.length) * units.length;
  units.mass = power_of_two_near(heaviest);
  units.time =
      power_of_two_near(units.length * std::sqrt(units.length / gravitational_constant / units.mass));
  return units;
}

Units choose_units(const Snapshot& system, double gravitational_constant, double softening) {
  return choose_units(sample(system, &Particle::position, units_sample_size), largest_mass(system),
                      gravitational_constant, softening);
}

Units units_in_box(Units units, const Box& box, double gravitational_constant) {
  units.periodic = true;
  units.origin = box.centre();
  units.length = box.side / BOX_SIDE;
  units.time =
      power_of_two_near(units.length * std::sqrt(units.length / gravitational_constant / units.mass));
  return units;
}

Units choose_units(const Snapshot& system, const Parameters& parameters) {
  const Parameters& p = parameters;
  Units units = choose_units(system, p.gravitational_constant, p.softening);
  if (p.box.periodic()) units = units_in_box(units, p.box, p.gravitational_constant);
  if (p.external_forces.empty()) return units;
  // Particles at one position have no size of their own, and others may be tiny beside the fields and
  // obstacles.
  const Particle first = system.ranks().roots(system.particles.front());
  const bool point = system.ranks().all(std::ranges::all_of(
      system.particles, [&](const Particle& own) { return own.position == first.position; }));
  const double least = extent_of(p.external_forces, first.position) * (point ? 1 : 0x1p-20);
  if (least > (point ? p.softening : units.length))
    units = choose_units(system, p.gravitational_constant, least);
  if (p.self_gravity && count_massive(system) > 0 && !point) return units;
  const glm::dvec3 edge = units.origin + glm::dvec3(0.6, 0.8, 0) * units.length;
  const double acceleration = glm::length(
      field_force(parameters.external_forces.fields, edge, parameters.gravitational_constant).acceleration);
  units.time = power_of_two_near(acceleration > 0 ? std::sqrt(units.length / acceleration)
                                                  : 256 * parameters.time_step);
  return units;
}

}  // namespace polyglow
