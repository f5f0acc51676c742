#pragma once

#include "compute/model/generators/spheroid.hpp"

namespace polyglow {

/// An exponential disk of mass 1 and scale length 1, rotating about +z, with the sech-squared vertical
/// profile of an isothermal sheet (Spitzer 1942, ApJ 95, 329). Velocities solve the Jeans equations in the
/// epicyclic approximation, as in Hernquist (1993, ApJS 86, 389). G = 1.
class Disk {
 public:
  /// `spheroids` is the inward acceleration from all other matter.
  Disk(const RadialProfile& spheroids, double softening);

  /// Approximates the disk's inward acceleration, averaged over a sphere.
  static double mean_acceleration(double radius, double softening);

  /// Draws a position and a velocity for the particle.
  void place(Particle& particle, Random& random) const;

 private:
  Curve radius_by_mass_;
  Curve rotation_;
  Curve radial_dispersion_;
  Curve azimuthal_dispersion_;
  Curve vertical_dispersion_;
};

}  // namespace polyglow
