#include "compute/model/unit_conversion.hpp"

#include <glm/common.hpp>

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
  // With no box, no particle is shifted or wrapped.
  snapshot.box_size = 0;
  if (!snapshot.cosmology) return;
  convert_conventions(snapshot, {});
  snapshot.cosmology.reset();
  snapshot.time = 0;
  // A run record speaks of the comoving values.
  snapshot.restart.reset();
  snapshot.lineage.clear();
}

}  // namespace polyglow
