#include "compute/model/generators/generators.hpp"

#include <mutex>

#include "compute/model/generators/disk.hpp"
#include "compute/model/generators/spheroid.hpp"
#include "compute/model/parallel.hpp"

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

/// Makes those of the particles `all` that are in the portion, and returns them. Every particle of a model
/// takes equally many random numbers, so those of other threads and ranks can be skipped.
template <typename Model>
std::span<Particle> draw(const Model& model, ParticleType type, Share all, double mass, Random& random,
                         const Portion& portion) {
  const Particle blank{.mass = mass / static_cast<double>(all.count), .component = {.type = type}};
  Particle tried;
  Random trial(0);
  model.place(tried, trial);
  const Share own = all.common_with({portion.first, portion.particles.size()});
  const std::size_t before = std::min(own.first, all.end()) - all.first;
  random.skip(before * trial.drawn());

  constexpr std::size_t run = 8192;
  const std::span<Particle> particles =
      portion.particles.subspan(own.count > 0 ? own.first - portion.first : 0, own.count);
  std::span<Particle> rest = particles;
  std::mutex mutex;
  for_each_index((own.count + run - 1) / run, 1, [&](std::size_t /*task*/) {
    std::unique_lock lock(mutex);
    const std::span<Particle> taken = rest.first(std::min(run, rest.size()));
    rest = rest.subspan(taken.size());
    Random numbers = random.take(taken.size() * trial.drawn());
    lock.unlock();
    for (Particle& particle : taken) model.place(particle = blank, numbers);
  });
  random.skip((all.count - before - own.count) * trial.drawn());
  return particles;
}

template <typename Model>
void populate(const Model& model, ParticleType type, Share all, double mass, Random& random,
              const Portion& portion) {
  const std::span<Particle> particles = draw(model, type, all, mass, random, portion);
  // Sampling noise would otherwise set the components oscillating about each other.
  if (all.count > 1) recentre(particles, *portion.ranks);
}

}  // namespace

void draw_plummer(const Portion& portion, Random& random) {
  const Spheroid sphere(plummer_density(plummer_radius),
                        [](double radius) { return plummer_acceleration(radius, plummer_radius); });
  populate(sphere, ParticleType::star, {0, portion.whole_count}, 1, random, portion);
}

Particles make_unequal_plummer(std::size_t count, Random& random) {
  Particles particles = make_particles(draw_plummer, count, random);
  std::int64_t id = 0;
  for (Particle& particle : particles) {
    particle.id = id++;
    particle.mass = static_cast<float>(particle.mass * std::pow(100, random.uniform()) / 21.5);
    particle.position = glm::vec3(particle.position);
    particle.velocity = glm::vec3(particle.velocity);
  }
  return particles;
}

void draw_sphere(const Portion& portion, Random& random, double virial_ratio) {
  // The binding energy is 3/5, and the kinetic energy 3/2 of the dispersion squared.
  populate(UniformSphere{std::sqrt(0.4 * virial_ratio)}, ParticleType::star, {0, portion.whole_count}, 1,
           random, portion);
}

void draw_hernquist(const Portion& portion, Random& random) {
  const RadialProfile density = [](double radius) {
    return std::exp(-std::pow(radius / 100, 2)) / (radius * std::pow(1 + radius, 3));
  };
  const Curve within = enclosed_mass(density);
  const double all = within(within.last_x());
  const Spheroid sphere(density, [&](double radius) { return within(radius) / (all * radius * radius); });
  // The cusp stays at the origin, though a few far particles hold the centre of mass away from it.
  draw(sphere, ParticleType::star, {0, portion.whole_count}, 1, random, portion);
}

void draw_ring(const Portion& portion, Random& random, double inner_radius) {
  draw(Ring{inner_radius}, ParticleType::star, {0, portion.whole_count}, 0, random, portion);
}

void draw_galaxy(const Portion& portion, Random& random, double softening) {
  const std::size_t count = portion.whole_count;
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
  populate(Disk(spheroids, softening), ParticleType::disk, disk, 1, random, portion);
  populate(Spheroid(bulge_density, all), ParticleType::bulge, bulge, bulge_mass, random, portion);
  populate(Spheroid(halo_density, all), ParticleType::halo, halo, halo_mass, random, portion);
}

}  // namespace polyglow
