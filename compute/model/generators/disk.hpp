#pragma once

#include "compute/model/generators/spheroid.hpp"

namespace polyglow {

/// An exponential disk of mass 1 and scale length 1, with a sech-squared vertical profile, turning about +z.
/// Velocities solve the Jeans equations in the epicyclic approximation. G = 1.
class Disk {
 public:
  /// `spheroids` is the inward acceleration from all other matter.
  Disk(const RadialProfile& spheroids, double softening);

  /// The disk's inward acceleration, averaged over a sphere.
  static double mean_pull(double radius, double softening);

  /// Sets a position and a velocity.
  void place(Particle& particle, Random& random) const;

 private:
  Curve radius_by_mass_;
  Curve rotation_;
  Curve radial_dispersion_;
  Curve azimuthal_dispersion_;
  Curve vertical_dispersion_;
};

}  // namespace polyglow
