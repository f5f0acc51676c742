#include "compute/model/cosmology/box.hpp"

#include <fmt/format.h>
#include <cmath>
#include <numbers>

#include "compute/model/option_name.hpp"
#include "compute/model/parallel.hpp"
#include "compute/model/units/unit_conversion.hpp"

namespace polyglow {
namespace {

/// A box may lack this much of its matter, which massive neutrinos could account for.
constexpr double density_tolerance = 0.03;

/// Returns what G times the mean density would be in the snapshot's own units, if its values had no powers of
/// a and h but those that cancel.
double gravity_of_mean_density(const Snapshot& snapshot, double gravitational_constant) {
  const Cosmology& cosmology = snapshot.cosmology.value();
  const auto& [length, mass, velocity, centred] = cosmology.conventions;
  return gravitational_constant * total_mass(snapshot) / std::pow(snapshot.box_size, 3) *
         cosmology.factor({mass.a - 3 * (length.a - 1), mass.h - length.h - 2 * velocity.h});
}

double hubble_rate_of(const Snapshot& snapshot, double gravitational_constant) {
  const Cosmology& cosmology = snapshot.cosmology.value();
  const double power_of_h = 1 + cosmology.conventions.length.h - cosmology.conventions.velocity.h;
  const std::optional<PhysicalUnits>& units = snapshot.units;
  if (units && std::abs(gravitational_constant / units->gravitational_constant() - 1) < 0.01 &&
      (cosmology.hubble > 0 || power_of_h == 0))
    return hubble_unit * units->length / units->velocity * cosmology.factor({0, power_of_h});
  return std::sqrt(8 * std::numbers::pi / 3 * gravity_of_mean_density(snapshot, gravitational_constant) /
                   cosmology.omega_matter);
}

/// Returns how far the particles extend along the axis on which that is least.
double least_extent(const Snapshot& snapshot) {
  const auto [low, high] = bounds_of(snapshot);
  return std::min({high.x - low.x, high.y - low.y, high.z - low.z});
}

}  // namespace

std::pair<glm::dvec3, glm::dvec3> bounds_of(const Snapshot& snapshot) {
  glm::dvec3 low(HUGE_VAL);
  glm::dvec3 high(-HUGE_VAL);
  for (const Particle& particle : snapshot.particles) {
    low = glm::min(low, particle.position);
    high = glm::max(high, particle.position);
  }
  for (int axis = 0; axis < 3; ++axis) {
    low[axis] = snapshot.ranks().least(low[axis]);
    high[axis] = snapshot.ranks().most(high[axis]);
  }
  return {low, high};
}

glm::dvec3 Box::wrapped(glm::dvec3 position) const {
  const double low = conventions.centred ? -side / 2 : 0;
  for (int axis = 0; axis < 3; ++axis) {
    double& own = position[axis];
    own -= side * std::floor((own - low) / side);
    if (own < low || own >= low + side || static_cast<float>(own) >= low + side) own = low;
  }
  return position;
}

Box extent_of_box(const Snapshot& snapshot) {
  return {snapshot.box_size, snapshot.cosmology ? snapshot.cosmology->conventions : Conventions()};
}

Box box_of(const Snapshot& snapshot, double gravitational_constant) {
  if (!snapshot.periodic) return {};
  Box box = extent_of_box(snapshot);
  if (const auto& cosmology = snapshot.cosmology)
    box.expansion = {cosmology->omega_matter, cosmology->omega_lambda,
                     hubble_rate_of(snapshot, gravitational_constant)};
  return box;
}

double density_parameter_of(const Snapshot& snapshot, double gravitational_constant) {
  return 8 * std::numbers::pi / 3 * gravity_of_mean_density(snapshot, gravitational_constant) /
         std::pow(hubble_rate_of(snapshot, gravitational_constant), 2);
}

std::string comoving_obstacle(const Snapshot& snapshot, double gravitational_constant) {
  const Cosmology& cosmology = snapshot.cosmology.value();
  if (!(snapshot.box_size > 0)) return "it states no box; give its side with " + option_name("box");
  if (!(cosmology.omega_matter > 0))
    return "it does not state its cosmology; give it, as in " +
           option_name("cosmology", "omega_matter=0.3,omega_lambda=0.7,h=0.7");
  if (!cosmology.reaches(snapshot.time))
    return fmt::format(
        "no universe with omega_matter {:.4g} and omega_lambda {:.4g} expands from a big bang to that "
        "redshift; "
        "correct them with {}",
        cosmology.omega_matter, cosmology.omega_lambda, option_name("cosmology"));
  // With no units, any mean density is the cosmic one, and only the particles' extent shows a wrong side.
  if (const double extent = snapshot.units ? 0 : least_extent(snapshot);
      extent > 0 && snapshot.count() >= 4096 && extent < snapshot.box_size / 2)
    return fmt::format(
        "its particles span only {:.3g} of its box of {:.4g}; give {} in the units of its positions", extent,
        snapshot.box_size, option_name("box"));
  const double held = density_parameter_of(snapshot, gravitational_constant);
  if (std::abs(held / cosmology.omega_matter - 1) < density_tolerance) return {};
  return fmt::format(
      "its particles give the box {:.4g} of the critical density, and its omega_matter is {:.4g}; give the "
      "whole "
      "box, or correct {} or {}",
      held, cosmology.omega_matter, option_name("box"), option_name("cosmology"));
}

void make_periodic(Snapshot& snapshot) {
  snapshot.periodic = true;
  if (snapshot.cosmology) {
    const auto [length, mass, velocity, centred] = snapshot.cosmology->conventions;
    if (length.a != 1 || mass.a != 0 || mass.h != length.h + 2 * velocity.h)
      convert_conventions(snapshot, swift_conventions);
  }
  const Box box = extent_of_box(snapshot);
  for_each_row(snapshot.particles.size(), [&](std::size_t row) {
    snapshot.particles[row].position = box.wrapped(snapshot.particles[row].position);
  });
}

double peculiar_factor(const Snapshot& snapshot, double scale_factor) {
  return snapshot.periodic && snapshot.cosmology
             ? std::pow(scale_factor, snapshot.cosmology->conventions.velocity.a)
             : 1;
}

double softening_factor(double redshift, double scale_factor) {
  const double beyond = scale_factor * (1 + redshift);
  return beyond > 1 ? std::exp2(-std::round(16 * std::log2(beyond)) / 16) : 1;
}

}  // namespace polyglow
