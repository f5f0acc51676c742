// How fast each component moves under a run's softenings and fields. All times are in the input's units, and
// are infinite where nothing pulls.
#pragma once

#include "compute/model/parameters.hpp"
#include "compute/settings/survey/survey.hpp"

namespace polyglow {

struct TimeScales {
  /// For the user: the time in which a bound component's particles cross it, or that of a radian of an orbit.
  double typical = 0;
  double orbit = 0;          ///< The lower quartile of the time for a radian about what pulls a particle.
  double fastest_orbit = 0;  ///< The least such time, at the pericentre.
  double binary_orbit = 0;   ///< The least such time of a pair that has under half of the system's mass.
  double step = 0;           ///< A shared leapfrog step that resolves all but a few of its particles.
  double step_rate = 0;      ///< The mean, over its particles, of the inverse of the step that each needs.
  double depth = 0;          ///< The median, of minus the potential of the other particles.
  /// The greatest depth of potential that one of its particles and its partner can reach by meeting: infinite
  /// if neither is softened, and 0 if it has no partner.
  double encounter_depth = 0;
};

/// For each of the survey's components. `own` is a snapshot's list of softenings.
std::vector<TimeScales> find_time_scales(const Survey& survey, const Parameters& parameters,
                                         std::span<const double> own);

/// How near a particle comes to its partner, for sizing a step or a softening. It is at least a hundredth of
/// their distance, since neighbours that start at rest are soon turned aside by others.
double expected_approach(const Particle& particle, const Particle& partner, double gravitational_constant);

}  // namespace polyglow
