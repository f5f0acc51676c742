// Isotropic spheres in equilibrium, by Eddington's (1916, MNRAS 76, 572) inversion. G = 1.
#pragma once

#include <functional>

#include "compute/model/generators/curve.hpp"
#include "compute/model/generators/random.hpp"
#include "compute/model/particles.hpp"

namespace polyglow {

using RadialProfile = std::function<double(double radius)>;

/// Returns the mass within each radius, for a density profile. Profiles are resolved from radius 0.003 to
/// 300.
Curve enclosed_mass(const RadialProfile& density);

class Spheroid {
 public:
  /// `density` need not be normalised. `acceleration` is the inward acceleration from all matter, including
  /// this.
  Spheroid(const RadialProfile& density, const RadialProfile& acceleration);

  /// Takes the relative potential, which is 0 at the edge, and the distribution function of the binding
  /// energy, in place of finding them.
  Spheroid(const RadialProfile& density, const RadialProfile& psi,
           const std::function<double(double)>& phase_density);

  /// Draws a position and a velocity for the particle.
  void place(Particle& particle, Random& random) const;

 private:
  template <typename PhaseDensity>
  void tabulate(const RadialProfile& density, const std::vector<double>& psi,
                const PhaseDensity& phase_density);

  Curve radius_by_mass_;
  Curve psi_by_radius_;
  Curve shell_by_radius_;
  /// Each shell's inverse cumulative distribution of speeds, in units of the escape speed.
  std::vector<Curve> speed_by_weight_;
};

}  // namespace polyglow
