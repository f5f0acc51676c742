// Random systems of the kinds that users bring, with no types or groups, and an fp64 integrator to judge by.
#pragma once

#include "compute/model/generators/random.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// Evenly spread in the logarithm.
double log_uniform(Random& random, double low, double high);

/// A Plummer sphere of that mass and half-mass radius, with G = 1.
Particles plummer_sphere(std::size_t count, double mass, double radius, Random& random);

/// Appends a part, moved to that place and velocity.
void append(Particles& whole, Particles part, glm::dvec3 position = {}, glm::dvec3 velocity = {});

/// Appends bodies on ellipses about the first particle, with semi-major axes between `low` and `high`.
void add_orbiters(Particles& whole, std::size_t count, double mass, double low, double high,
                  double most_eccentricity, Random& random);

/// Replaces the first particle by a circular binary of the same mass, whose bodies come first.
void make_first_a_binary(Particles& particles, double separation, Random& random);

/// Of the first two, as a pair alone, with G = 1.
double binding_energy(const Particles& particles);

/// The median distance from their median point.
double size_of(std::span<const Particle> particles);

/// Kinetic and potential, by the fp64 reference. The kinetic energy is that about the centre of mass.
double internal_energy(const Particles& particles, const Parameters& parameters);

/// The particles after that time, by the classical Runge-Kutta method on reference_force(). Its steps are
/// halved until two half steps agree with a whole one to 1e-7 of each particle's change of velocity.
Particles reference_run(Particles particles, const Parameters& parameters, double time);

}  // namespace polyglow
