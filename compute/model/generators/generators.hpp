// Standard initial conditions. Each system is at rest about the origin, and G = 1.
#pragma once

#include "compute/model/generators/disk.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/large_list.hpp"
#include "compute/model/particles.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

/// The particles of a model that one rank makes, on all of its cores. They are the same as if one thread made
/// all, and making them is collective.
struct Portion {
  std::span<Particle> particles;  ///< These are overwritten.
  std::size_t first = 0;          ///< The place of the first among the model's particles.
  std::size_t whole_count = particles.size();
  Communicator* ranks = &one_rank();
};

/// The scale radius of a Plummer sphere in Henon units.
inline constexpr double plummer_radius = 3 * std::numbers::pi / 16;

/// Makes a Plummer (1911, MNRAS 71, 460) sphere in Henon units: its mass is 1 and its energy -1/4.
void draw_plummer(const Portion& portion, Random& random);

/// Makes a Plummer sphere whose masses differ by up to a factor of 100, with values that fp32 holds exactly.
Particles make_unequal_plummer(std::size_t count, Random& random);

/// Makes a uniform sphere of mass 1 and radius 1, whose kinetic energy is `virial_ratio` times its binding
/// energy.
void draw_sphere(const Portion& portion, Random& random, double virial_ratio);

/// Makes a Hernquist (1990, ApJ 356, 359) sphere of mass 1 and scale length 1, with a Gaussian cutoff at
/// radius 100.
void draw_hernquist(const Portion& portion, Random& random);

/// Makes massless particles on circular orbits about a mass of 1, spread evenly over a ring in the xy plane
/// whose outer radius is 1.
void draw_ring(const Portion& portion, Random& random, double inner_radius);

/// Makes a King sphere of mass 1 and half-mass radius 1.
void draw_king(const Portion& portion, Random& random, double w0);

/// Makes a sphere of mass 1 and scale radius 1 after Navarro, Frenk and White (1997, ApJ 490, 493). Its inner
/// density is that of a halo with this mass inside the radius `concentration`, and it is tapered about there.
void draw_nfw(const Portion& portion, Random& random, double concentration);

/// The masses are in units of the disk's.
struct GalaxyShape {
  double bulge_mass = 0.25;
  double halo_mass = 8;
  double toomre_q = 1.4;

  [[nodiscard]] constexpr double mass() const { return 1 + bulge_mass + halo_mass; }
};
/// A galaxy with fewer particles has no bulge.
inline constexpr std::size_t fewest_in_galaxy = 10;

/// Makes a galaxy after Hernquist (1993, ApJS 86, 389): a disk of mass 1 and scale length 1 in the xy plane,
/// a Plummer bulge and a cored halo.
void draw_galaxy(const Portion& portion, Random& random, double softening, GalaxyShape shape);

/// Makes the disk of such a galaxy alone.
void draw_disk(const Portion& portion, Random& random, const DiskGravity& gravity, double softening,
               double toomre_q);

/// These return the fraction of a model's mass that is within each radius.
RadialProfile plummer_mass_profile();
RadialProfile hernquist_mass_profile();
RadialProfile king_mass_profile(double w0);
RadialProfile nfw_mass_profile(double concentration);
RadialProfile galaxy_mass_profile(GalaxyShape shape);

/// Returns all the particles of one of those models.
template <typename... Options>
Particles make_particles(void (*draw)(const Portion&, Random&, Options...), std::size_t count, Random& random,
                         std::type_identity_t<Options>... options) {
  Particles particles;
  resize_large(particles, count);
  draw({particles}, random, options...);
  return particles;
}

}  // namespace polyglow
