#pragma once

#include "compute/model/generators/spheroid.hpp"

namespace polyglow {

/// The gravity that holds a disk.
struct DiskGravity {
  RadialProfile inward;  ///< The acceleration in its plane from all other matter.
  /// The acceleration towards the plane at a radius and a height. Without it, the other matter is spherical.
  std::function<double(double, double)> downward{};
  bool own = true;  ///< The disk's own mass attracts it too.
};

/// An exponential disk of mass 1 and scale length 1, rotating about +z, with the sech-squared vertical
/// profile of an isothermal sheet (Spitzer 1942, ApJ 95, 329). Velocities solve the Jeans equations in the
/// epicyclic approximation, as in Hernquist (1993, ApJS 86, 389). G = 1.
class Disk {
 public:
  Disk(const DiskGravity& gravity, double softening, double toomre_q);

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
