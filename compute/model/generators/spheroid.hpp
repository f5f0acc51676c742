// Isotropic spheres in equilibrium, by Eddington's inversion. G = 1.
#pragma once

#include <functional>

#include "compute/model/generators/random.hpp"
#include "compute/model/particles.hpp"
#include "compute/model/view/curve.hpp"

namespace polyglow {

using RadialProfile = std::function<double(double radius)>;

/// The mass within each radius, for a density profile. Profiles are resolved from radius 0.003 to 300.
Curve enclosed_mass(const RadialProfile& density);

class Spheroid {
 public:
  /// `density` need not be normalised. `pull` is the inward acceleration from all matter, this included.
  Spheroid(const RadialProfile& density, const RadialProfile& pull);

  /// Sets a position and a velocity.
  void place(Particle& particle, Random& random) const;

 private:
  Curve radius_by_mass_;
  Curve depth_by_radius_;
  Curve shell_by_radius_;
  std::vector<Curve> speed_by_weight_;  ///< For each shell, in units of the escape speed.
};

}  // namespace polyglow
