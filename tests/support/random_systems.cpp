#include "tests/support/random_systems.hpp"

#include <glm/geometric.hpp>

#include "compute/model/generators/generators.hpp"
#include "compute/model/generators/orbit.hpp"
#include "compute/model/physics/diagnostics.hpp"
#include "compute/model/physics/reference.hpp"
#include "compute/model/statistics.hpp"
#include "tests/support/systems.hpp"

namespace polyglow {
namespace {

Particles runge_kutta_step(const Particles& start, const Parameters& parameters, double step) {
  Particles end = start;
  Particles trial = start;
  for (const auto& [weight, next] : {std::pair{1.0, 0.5}, {2.0, 0.5}, {2.0, 1.0}, {1.0, 0.0}}) {
    const Particles at = trial;
    for (std::size_t i = 0; i < start.size(); ++i) {
      const glm::dvec3 acceleration = reference_force(at, i, parameters).acceleration;
      end[i].position += weight / 6 * step * at[i].velocity;
      end[i].velocity += weight / 6 * step * acceleration;
      trial[i].position = start[i].position + next * step * at[i].velocity;
      trial[i].velocity = start[i].velocity + next * step * acceleration;
    }
  }
  return end;
}

}  // namespace

double log_uniform(Random& random, double low, double high) {
  return low * std::pow(high / low, random.uniform());
}

Particles plummer_sphere(std::size_t count, double mass, double radius, Random& random) {
  const double length = radius / 0.7686;
  return rescaled(make_particles(draw_plummer, count, random), length, mass, std::sqrt(mass / length));
}

void append(Particles& whole, Particles part, glm::dvec3 position, glm::dvec3 velocity) {
  for (Particle& particle : part) {
    particle.position += position;
    particle.velocity += velocity;
    whole.push_back(particle);
  }
}

void add_orbiters(Particles& whole, std::size_t count, double mass, double low, double high,
                  double most_eccentricity, Random& random) {
  for (std::size_t k = 0; k < count; ++k) {
    Particle body =
        place_on({log_uniform(random, low, high), most_eccentricity * random.uniform(), 20 * random.uniform(),
                  360 * random.uniform(), 360 * random.uniform(), 360 * random.uniform()},
                 whole.front().mass + mass);
    body.mass = mass;
    append(whole, {body}, whole.front().position, whole.front().velocity);
  }
}

void make_first_a_binary(Particles& particles, double separation, Random& random) {
  const Particle centre = particles.front();
  const glm::dvec3 along = random.direction();
  const glm::dvec3 across = glm::normalize(glm::cross(along, random.direction()));
  particles.insert(particles.begin(), centre);
  for (const auto& [place, side] : {std::pair{0U, 0.5}, {1U, -0.5}}) {
    particles[place].mass /= 2;
    particles[place].position += side * separation * along;
    particles[place].velocity += side * std::sqrt(centre.mass / separation) * across;
  }
}

double binding_energy(const Particles& particles) {
  return internal_energy({particles[0], particles[1]}, {});
}

double size_of(std::span<const Particle> particles) {
  std::vector<glm::dvec3> points;
  for (const Particle& particle : particles) points.push_back(particle.position);
  return enclosing_radius(points, median(points), 0.5);
}

double internal_energy(const Particles& particles, const Parameters& parameters) {
  const Bulk bulk = bulk_of(particles);
  double energy = 0;
  for (std::size_t i = 0; i < particles.size(); ++i) {
    const glm::dvec3 motion = particles[i].velocity - bulk.momentum / bulk.mass;
    energy += particles[i].mass *
              (glm::dot(motion, motion) + reference_force(particles, i, parameters).potential) / 2;
  }
  return energy;
}

Particles reference_run(Particles particles, const Parameters& parameters, double time) {
  for (double step = time / 1000; time > 0;) {
    step = std::min(step, time);
    const Particles whole = runge_kutta_step(particles, parameters, step);
    Particles halves =
        runge_kutta_step(runge_kutta_step(particles, parameters, step / 2), parameters, step / 2);
    double error = 0;
    for (std::size_t i = 0; i < particles.size(); ++i) {
      const double scale =
          glm::distance(halves[i].velocity, particles[i].velocity) + 1e-4 * glm::length(halves[i].velocity);
      if (scale > 0) error = std::max(error, glm::distance(whole[i].velocity, halves[i].velocity) / scale);
    }
    if (error > 1e-7) {
      step /= 2;
      continue;
    }
    particles = std::move(halves);
    time -= step;
    if (error < 1e-8) step *= 1.5;
  }
  return particles;
}

}  // namespace polyglow
