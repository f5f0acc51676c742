// How fast each component moves under a run's softenings and fields. All times are in the input's units, and
// are infinite where there is no force.
#pragma once

#include "compute/model/parameters.hpp"
#include "compute/settings/survey/survey.hpp"

namespace polyglow {

struct TimeScales {
  /// The time that is shown to the user: a bound component's crossing time, or else the time for one radian
  /// of an orbit.
  double typical = 0;
  double orbit = 0;          ///< The lower quartile of the particles' times for one radian of an orbit.
  double fastest_orbit = 0;  ///< The shortest such time, at pericentre.
  double binary_orbit = 0;   ///< The shortest such time of a pair with under half of the system's mass.
  double step = 0;           ///< A shared leapfrog step that resolves all but a few of its particles.
  double step_rate = 0;      ///< The mean, over its particles, of the inverse of the step that each needs.
  double depth = 0;          ///< The median of minus the potential due to the other particles.
  /// The deepest potential that one of its particles and its partner can reach in an encounter. It is
  /// infinite if neither is softened, and 0 if there is no partner.
  double encounter_depth = 0;
};

/// Collective. Returns the time scales of each of the survey's components. `own` is Snapshot::softenings.
std::vector<TimeScales> find_time_scales(const Survey& survey, const Parameters& parameters,
                                         std::span<const double> own);

/// Estimates how near a particle comes to its partner, for sizing a step or a softening. It is at least a
/// hundredth of their distance, since neighbours that start at rest are soon deflected by others.
double expected_approach(const Particle& particle, const Particle& partner, double gravitational_constant);

}  // namespace polyglow
