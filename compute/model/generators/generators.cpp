#include "compute/model/generators/generators.hpp"

#include <mutex>

#include "compute/model/generators/king.hpp"
#include "compute/model/parallel.hpp"

namespace polyglow {
namespace {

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

double hernquist_density(double radius) {
  return std::exp(-std::pow(radius / 100, 2)) / (radius * std::pow(1 + radius, 3));
}

/// The taper starts where the whole mass comes to that of an untapered halo within the radius
/// `concentration`.
RadialProfile nfw_density(double concentration) {
  const auto tapered = [](double taper) -> RadialProfile {
    return [taper](double radius) {
      return std::exp(-std::pow(radius / taper, 4)) / (radius * (1 + radius) * (1 + radius));
    };
  };
  const double wanted =
      4 * std::numbers::pi * (std::log1p(concentration) - concentration / (1 + concentration));
  glm::dvec2 bracket(concentration, 1.5 * concentration);
  for (int round = 0; round < 20; ++round) {
    const double taper = (bracket.x + bracket.y) / 2;
    (enclosed_mass(tapered(taper))(HUGE_VAL) < wanted ? bracket.x : bracket.y) = taper;
  }
  return tapered(bracket.x);
}

RadialProfile mass_fraction(const RadialProfile& density) {
  return [within = enclosed_mass(density)](double radius) { return within(radius) / within(HUGE_VAL); };
}

/// Returns a sphere of mass 1 that is in equilibrium under its own gravity.
Spheroid isolated_spheroid(const RadialProfile& density) {
  const Curve within = enclosed_mass(density);
  const double all = within(within.last_x());
  return {density, [&](double radius) { return within(radius) / (all * radius * radius); }};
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
  // The cusp stays at the origin, though a few far particles hold the centre of mass away from it.
  draw(isolated_spheroid(hernquist_density), ParticleType::star, {0, portion.whole_count}, 1, random,
       portion);
}

void draw_nfw(const Portion& portion, Random& random, double concentration) {
  draw(isolated_spheroid(nfw_density(concentration)), ParticleType::halo, {0, portion.whole_count}, 1, random,
       portion);
}

void draw_king(const Portion& portion, Random& random, double w0) {
  populate(KingModel(w0).spheroid(), ParticleType::star, {0, portion.whole_count}, 1, random, portion);
}

void draw_ring(const Portion& portion, Random& random, double inner_radius) {
  draw(Ring{inner_radius}, ParticleType::star, {0, portion.whole_count}, 0, random, portion);
}

void draw_galaxy(const Portion& portion, Random& random, double softening, GalaxyShape shape) {
  const double bulge_mass = shape.bulge_mass;
  const double halo_mass = shape.halo_mass;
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
  const std::size_t in_bulge = bulge_mass > 0 ? count / fewest_in_galaxy : 0;
  const Share disk{0, count - (halo_mass > 0 ? count * 3 / 10 : 0) - in_bulge};
  const Share bulge{disk.end(), in_bulge};
  const Share halo{bulge.end(), count - bulge.end()};
  populate(Disk({spheroids}, softening, shape.toomre_q), ParticleType::disk, disk, 1, random, portion);
  populate(Spheroid(bulge_density, all), ParticleType::bulge, bulge, bulge_mass, random, portion);
  populate(Spheroid(halo_density, all), ParticleType::halo, halo, halo_mass, random, portion);
}

void draw_disk(const Portion& portion, Random& random, const DiskGravity& gravity, double softening,
               double toomre_q) {
  populate(Disk(gravity, softening, toomre_q), ParticleType::disk, {0, portion.whole_count}, 1, random,
           portion);
}

RadialProfile plummer_mass_profile() {
  return [](double radius) { return radius * radius * plummer_acceleration(radius, plummer_radius); };
}

RadialProfile hernquist_mass_profile() {
  return mass_fraction(hernquist_density);
}

RadialProfile king_mass_profile(double w0) {
  return mass_fraction(std::bind_front(&KingModel::density, KingModel(w0)));
}

RadialProfile nfw_mass_profile(double concentration) {
  return mass_fraction(nfw_density(concentration));
}

RadialProfile galaxy_mass_profile(GalaxyShape shape) {
  return [shape, bulge = mass_fraction(bulge_density), halo = mass_fraction(halo_density)](double radius) {
    const double disk = 1 - (1 + radius) * std::exp(-radius);
    return (disk + shape.bulge_mass * bulge(radius) + shape.halo_mass * halo(radius)) / shape.mass();
  };
}

}  // namespace polyglow
