#pragma once

#include "compute/model/particles.hpp"

namespace polyglow {

/// An ellipse, by the elements that tables of planets give. Angles are in degrees, from +x in the xy plane.
struct Orbit {
  double semi_major_axis = 1;
  double eccentricity = 0;  ///< Below 1.
  double inclination = 0;
  double node = 0;       ///< The longitude of the ascending node.
  double periapsis = 0;  ///< Its longitude: the node's, plus the angle from there.
  double longitude = 0;  ///< The mean longitude: that of the periapsis, plus the mean anomaly.
};

/// A position and a velocity relative to the other body. `attraction` is G times the sum of the two masses.
Particle place_on(const Orbit& orbit, double attraction);

}  // namespace polyglow
