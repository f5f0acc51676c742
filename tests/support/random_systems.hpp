// Random systems like those of users, without types or groups, and an fp64 reference integrator.
#pragma once

#include "compute/model/generators/random.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// Draws a number between `low` and `high` whose logarithm is uniformly distributed.
double log_uniform(Random& random, double low, double high);

/// Makes a Plummer sphere of that mass and half-mass radius, with G = 1.
Particles plummer_sphere(std::size_t count, double mass, double radius, Random& random);

/// Appends the particles of `part`, offset by that position and velocity.
void append(Particles& whole, Particles part, glm::dvec3 position = {}, glm::dvec3 velocity = {});

/// Appends bodies on ellipses about the first particle, with semi-major axes between `low` and `high`.
void add_orbiters(Particles& whole, std::size_t count, double mass, double low, double high,
                  double most_eccentricity, Random& random);

/// Replaces the first particle by a circular binary of the same mass, whose bodies come first.
void make_first_a_binary(Particles& particles, double separation, Random& random);

/// Returns the internal energy of the first two particles as an isolated pair, with G = 1.
double binding_energy(const Particles& particles);

/// Returns the median distance of the particles from their median position.
double size_of(std::span<const Particle> particles);

/// Returns the kinetic energy about the centre of mass plus the potential energy from the fp64 reference.
double internal_energy(const Particles& particles, const Parameters& parameters);

/// Integrates the particles for that time by the classical Runge-Kutta method on reference_force(). Its steps
/// are halved until two half steps agree with a whole one to 1e-7 of each particle's change of velocity.
Particles reference_run(Particles particles, const Parameters& parameters, double time);

}  // namespace polyglow
