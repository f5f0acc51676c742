#include "compute/model/generators/orbit.hpp"

#include <cmath>
#include <glm/gtc/quaternion.hpp>
#include <numbers>

namespace polyglow {

Particle place_on(const Orbit& orbit, double gravitational_parameter) {
  const double a = orbit.semi_major_axis;
  const double e = orbit.eccentricity;
  const double mean = glm::radians(std::remainder(orbit.longitude - orbit.periapsis, 360.0));
  // From this start, Newton's method solves Kepler's equation for any ellipse.
  double anomaly = std::copysign(std::numbers::pi, mean);
  for (int round = 0; round < 100; ++round)
    anomaly -= (anomaly - e * std::sin(anomaly) - mean) / (1 - e * std::cos(anomaly));

  const auto turn = [](double degrees, glm::dvec3 axis) {
    return glm::angleAxis(glm::radians(degrees), axis);
  };
  const glm::dquat tilt = turn(orbit.node, {0, 0, 1}) * turn(orbit.inclination, {1, 0, 0}) *
                          turn(orbit.periapsis - orbit.node, {0, 0, 1});
  const double axis_ratio = std::sqrt(1 - e * e);
  const double speed = std::sqrt(gravitational_parameter / a) / (1 - e * std::cos(anomaly));
  return {.position = tilt * glm::dvec3(std::cos(anomaly) - e, axis_ratio * std::sin(anomaly), 0) * a,
          .velocity = tilt * glm::dvec3(-std::sin(anomaly), axis_ratio * std::cos(anomaly), 0) * speed};
}

}  // namespace polyglow
