#pragma once

#include <algorithm>
#include <cmath>

#include "compute/model/parameters.hpp"

namespace polyglow {

/// The units that kernels work in, measured in the input's. Each is a power of two, so scaling loses no bit,
/// and any unit system lands in the middle of fp32's range. In a periodic box, the unit of length gives the
/// box a side of BOX_SIDE instead.
struct Units {
  glm::dvec3 origin{0};
  double length = 1;  ///< It is about the median distance of the particles from the origin.
  double mass = 1;    ///< It is about the largest mass.
  /// It is chosen to make G near 1. It is negative in a run that goes backwards, so that the devices always
  /// step forwards, with every velocity reversed.
  double time = 1;
  bool periodic = false;  ///< The system is in such a box.

  [[nodiscard]] double velocity() const { return length / time; }
  [[nodiscard]] double speed() const { return std::abs(velocity()); }
  [[nodiscard]] double acceleration() const { return velocity() / time; }
  [[nodiscard]] double potential() const { return velocity() * velocity(); }
  [[nodiscard]] double gravitational_constant() const { return potential() * length / mass; }
  /// Estimates the crossing time of a system of that mass.
  [[nodiscard]] double crossing_time(double total_mass) const {
    return std::abs(time) / std::sqrt(std::max(total_mass / mass, 1.0));
  }

  [[nodiscard]] glm::dvec3 to_device(glm::dvec3 position) const { return (position - origin) / length; }
  [[nodiscard]] glm::dvec3 from_device(glm::dvec3 position) const { return position * length + origin; }
};

inline constexpr std::size_t units_sample_size = 65536;

/// `points` are the positions of units_sample_size evenly spread particles, and `heaviest` is the largest
/// mass.
Units choose_units(std::span<const glm::dvec3> points, double heaviest, double gravitational_constant,
                   double softening);
Units choose_units(const Snapshot& system, double gravitational_constant, double softening);
/// Returns those for a periodic box, with the same unit of mass.
Units units_in_box(Units units, const Box& box, double gravitational_constant);
/// Also allows for external forces. If the particles have no gravity of their own, the unit of time comes
/// from the fields, or else from the time step.
Units choose_units(const Snapshot& system, const Parameters& parameters);

}  // namespace polyglow
