#include "compute/model/units/unit_conversion.hpp"

#include <complex>
#include <glm/common.hpp>
#include <numbers>
#include <utility>

namespace polyglow {
namespace {

void multiply_values(Snapshot& snapshot, UnitFactors by) {
  for (Particle& particle : snapshot.particles) {
    particle.position *= by.length;
    particle.mass *= by.mass;
    particle.velocity *= by.velocity;
  }
  for (double& softening : snapshot.softenings) softening *= by.length;
  if (snapshot.softening) *snapshot.softening *= by.length;
  for (double& potential : snapshot.potentials) potential *= by.velocity * by.velocity;
  for (glm::dvec3& acceleration : snapshot.accelerations)
    acceleration *= by.velocity * by.velocity / by.length;
  snapshot.box_size *= by.length;
  if (!snapshot.cosmology) snapshot.time *= by.length / by.velocity;
}

void divide_units(Snapshot& snapshot, UnitFactors by) {
  snapshot.gravitational_constant *= by.length * by.velocity * by.velocity / by.mass;
  if (auto& units = snapshot.units)
    units = {units->length / by.length, units->mass / by.mass, units->velocity / by.velocity};
}

UnitFactors factors_between(const Cosmology& cosmology, const Conventions& from, const Conventions& to) {
  const auto between = [&](Scaling Conventions::*quantity) {
    return cosmology.factor({(from.*quantity).a - (to.*quantity).a, (from.*quantity).h - (to.*quantity).h});
  };
  return {between(&Conventions::length), between(&Conventions::mass), between(&Conventions::velocity)};
}

/// A halo that was cut out across the faces of a periodic box lies in several corners of it. This puts it
/// together, along each axis on which the particles crowd about one place.
void join_across_faces(Snapshot& snapshot, double side) {
  Particles& particles = snapshot.particles;
  Communicator& ranks = snapshot.ranks();
  const glm::dvec3 first = ranks.roots(particles.front().position);
  const double turn = 2 * std::numbers::pi / side;
  // All ranks find their terms at once, and only add them in turn.
  std::vector<std::complex<double>> terms;
  ranks.together([&] { terms.resize(particles.size()); });
  for (int axis = 0; axis < 3; ++axis) {
    std::ranges::transform(particles, terms.begin(), [&](const Particle& particle) {
      return std::polar(1.0, turn * particle.position[axis]);
    });
    const auto sum = ranks.in_turn(std::complex<double>(), [&](std::complex<double>& so_far) {
      for (const std::complex<double> term : terms) so_far += term;
    });
    if (std::abs(sum) < 0.7 * static_cast<double>(snapshot.count())) continue;
    const double phase = std::arg(sum) / turn;
    const double centre = phase + side * std::round((first[axis] - phase) / side);
    for (Particle& particle : particles)
      particle.position[axis] -= side * std::round((particle.position[axis] - centre) / side);
  }
}

}  // namespace

void rescale(Snapshot& snapshot, UnitFactors factors) {
  multiply_values(snapshot, factors);
  divide_units(snapshot, factors);
}

void convert_units(Snapshot& snapshot, const PhysicalUnits& to) {
  const PhysicalUnits from = snapshot.units.value();
  rescale(snapshot, {from.length / to.length, from.mass / to.mass, from.velocity / to.velocity});
  snapshot.units = to;
}

void convert_conventions(Snapshot& snapshot, const Conventions& to) {
  if (!snapshot.cosmology) return;
  Conventions& own = snapshot.cosmology->conventions;
  multiply_values(snapshot, factors_between(*snapshot.cosmology, own, to));
  if (const double side = snapshot.box_size; own.centred != to.centred && side > 0) {
    for (Particle& particle : snapshot.particles) {
      // Tipsy's particles may have drifted out of the box, and Gadget's may not.
      const glm::dvec3 from_corner = glm::mod(particle.position + (own.centred ? side / 2 : 0), side);
      particle.position = from_corner - (to.centred ? side / 2 : 0);
    }
  }
  own = to;
}

void relabel_conventions(Snapshot& snapshot, const Conventions& to) {
  if (!snapshot.cosmology) return;
  Conventions& own = snapshot.cosmology->conventions;
  divide_units(snapshot, factors_between(*snapshot.cosmology, to, own));
  own = to;
}

void make_isolated(Snapshot& snapshot) {
  const double side = std::exchange(snapshot.box_size, 0);
  if (std::exchange(snapshot.periodic, false)) {
    snapshot.restart.reset();
    snapshot.lineage.clear();
  }
  snapshot.softening_redshift.reset();
  if (!snapshot.cosmology) return;
  if (side > 0 && !snapshot.particles.empty()) join_across_faces(snapshot, side);
  convert_conventions(snapshot, {});
  snapshot.cosmology.reset();
  snapshot.time = 0;
  // The restart record describes the comoving values, so it no longer applies.
  snapshot.restart.reset();
  snapshot.lineage.clear();
}

}  // namespace polyglow
