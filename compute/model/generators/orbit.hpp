#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// The Keplerian elements of an ellipse, as tables of planets give them. Angles are in degrees, and
/// longitudes are measured from +x in the xy plane.
struct Orbit {
  double semi_major_axis = 1;
  double eccentricity = 0;  ///< It must be below 1.
  double inclination = 0;
  double node = 0;       ///< The longitude of the ascending node.
  double periapsis = 0;  ///< The longitude of periapsis: the node's, plus the angle from there.
  double longitude = 0;  ///< The mean longitude: that of the periapsis, plus the mean anomaly.
};

/// Returns the position and the velocity relative to the other body. `gravitational_parameter` is G times the
/// sum of the two masses.
Particle place_on(const Orbit& orbit, double gravitational_parameter);

}  // namespace polyglow
