#include "compute/model/generators/generators.hpp"

#include "compute/model/generators/disk.hpp"
#include "compute/model/generators/spheroid.hpp"

namespace polyglow {
namespace {

constexpr double bulge_mass = 0.25;
constexpr double halo_mass = galaxy_mass - 1 - bulge_mass;
constexpr double bulge_radius = 0.35;
constexpr double halo_core = 1.5;
constexpr double halo_cutoff = 12;

RadialProfile plummer_density(double scale) {
  return [=](double radius) { return std::pow(radius * radius + scale * scale, -2.5); };
}

double plummer_acceleration(double radius, double scale) {
  return radius * std::pow(radius * radius + scale * scale, -1.5);
}

/// A Plummer profile, cut off where too little mass is left to change its force.
double bulge_density(double radius) {
  return plummer_density(bulge_radius)(radius) * std::exp(-std::pow(radius / 3, 2));
}

/// A cored isothermal profile with a Gaussian cutoff, from Hernquist (1993, ApJS 86, 389).
double halo_density(double radius) {
  return std::exp(-std::pow(radius / halo_cutoff, 2)) / (radius * radius + halo_core * halo_core);
}

struct UniformSphere {
  double dispersion;

  void place(Particle& particle, Random& random) const {
    const double radius = std::cbrt(random.uniform());
    particle.position = radius * random.direction();
    particle.velocity = dispersion * glm::dvec3{random.normal(), random.normal(), random.normal()};
  }
};

struct Ring {
  double inner_radius;

  void place(Particle& particle, Random& random) const {
    const double radius = std::sqrt(std::lerp(inner_radius * inner_radius, 1.0, random.uniform()));
    const double angle = random.angle();
    particle.position = radius * glm::dvec3(std::cos(angle), std::sin(angle), 0);
    particle.velocity = glm::dvec3(-std::sin(angle), std::cos(angle), 0) / std::sqrt(radius);
  }
};

/// Makes those of the particles `all` that are in the portion, and skips the random numbers of the others.
/// Every particle of a model takes equally many.
template <typename Model>
Particles draw(const Model& model, ParticleType type, Share all, double mass, Random& random,
               const Portion& portion) {
  Particle first{.mass = mass / static_cast<double>(all.count), .component = {.type = type}};
  const Share own = all.common_with(portion.own);
  Particles particles(own.count, first);
  Random trial(0);
  model.place(first, trial);

  const std::size_t before = std::min(own.first, all.end()) - all.first;
  random.skip(before * trial.drawn());
  for (Particle& particle : particles) model.place(particle, random);
  random.skip((all.count - before - own.count) * trial.drawn());
  return particles;
}

template <typename Model>
void populate(Particles& particles, const Model& model, ParticleType type, Share all, double mass,
              Random& random, const Portion& portion) {
  Particles added = draw(model, type, all, mass, random, portion);
  // Sampling noise would otherwise set the components oscillating about each other.
  if (all.count > 1) recentre(added, *portion.ranks);
  if (particles.empty()) {
    particles = std::move(added);
  } else {
    particles.insert(particles.end(), added.begin(), added.end());
  }
}

}  // namespace

Particles make_plummer(std::size_t count, Random& random, const Portion& portion) {
  const Spheroid sphere(plummer_density(plummer_radius),
                        [](double radius) { return plummer_acceleration(radius, plummer_radius); });
  Particles particles;
  populate(particles, sphere, ParticleType::star, {0, count}, 1, random, portion);
  return particles;
}

Particles make_unequal_plummer(std::size_t count, Random& random) {
  Particles particles = make_plummer(count, random);
  std::int64_t id = 0;
  for (Particle& particle : particles) {
    particle.id = id++;
    particle.mass = static_cast<float>(particle.mass * std::pow(100, random.uniform()) / 21.5);
    particle.position = glm::vec3(particle.position);
    particle.velocity = glm::vec3(particle.velocity);
  }
  return particles;
}

Particles make_sphere(std::size_t count, double virial_ratio, Random& random, const Portion& portion) {
  Particles particles;
  // The binding energy is 3/5, and the kinetic energy 3/2 of the dispersion squared.
  populate(particles, UniformSphere{std::sqrt(0.4 * virial_ratio)}, ParticleType::star, {0, count}, 1, random,
           portion);
  return particles;
}

Particles make_hernquist(std::size_t count, Random& random, const Portion& portion) {
  const RadialProfile density = [](double radius) {
    return std::exp(-std::pow(radius / 100, 2)) / (radius * std::pow(1 + radius, 3));
  };
  const Curve within = enclosed_mass(density);
  const double all = within(within.last_x());
  const Spheroid sphere(density, [&](double radius) { return within(radius) / (all * radius * radius); });
  // The cusp stays at the origin, though a few far particles hold the centre of mass away from it.
  return draw(sphere, ParticleType::star, {0, count}, 1, random, portion);
}

Particles make_ring(std::size_t count, double inner_radius, Random& random, const Portion& portion) {
  return draw(Ring{inner_radius}, ParticleType::star, {0, count}, 0, random, portion);
}

Particles make_galaxy(std::size_t count, double softening, Random& random, const Portion& portion) {
  const Curve halo_within = enclosed_mass(halo_density);
  const double halo_scale = halo_mass / halo_within(halo_within.last_x());
  const RadialProfile spheroids = [&](double radius) {
    return bulge_mass * plummer_acceleration(radius, std::hypot(bulge_radius, 1.4 * softening)) +
           halo_scale * halo_within(radius) / (radius * radius);
  };
  const RadialProfile all = [&](double radius) {
    return spheroids(radius) + Disk::mean_acceleration(radius, softening);
  };

  // The halo has most of the mass, but most particles go to the disk, which has the light.
  const Share disk{0, count - count * 3 / 10 - count / fewest_in_galaxy};
  const Share bulge{disk.end(), count / fewest_in_galaxy};
  const Share halo{bulge.end(), count - bulge.end()};
  Particles particles;
  populate(particles, Disk(spheroids, softening), ParticleType::disk, disk, 1, random, portion);
  populate(particles, Spheroid(bulge_density, all), ParticleType::bulge, bulge, bulge_mass, random, portion);
  populate(particles, Spheroid(halo_density, all), ParticleType::halo, halo, halo_mass, random, portion);
  return particles;
}

}  // namespace polyglow
