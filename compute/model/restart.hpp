#pragma once

#include "compute/model/diagnostics.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/units.hpp"

namespace polyglow {

/// Time is counted in whole steps from an epoch, so that it does not drift.
struct Clock {
  std::uint64_t step = 0;
  std::uint64_t epoch_step = 0;
  double epoch_time = 0;
  double time = 0;  ///< The count, or the time asked for if the count rounds to that.

  [[nodiscard]] double counted(double time_step) const {
    return epoch_time + static_cast<double>(step - epoch_step) * time_step;
  }
  void start_epoch() {
    epoch_step = step;
    epoch_time = time;
  }
};

/// What a run has come to, apart from its particles.
struct Course {
  Clock clock{};
  std::optional<Totals> initial_totals{};  ///< Once these are known, the state has forces.
  double tolerance_scale = 1;              ///< From the tree's last calibration.
  bool calibrated = false;                 ///< At this very step.
  bool extended = false;                   ///< The state has residues beside its single precision.
  std::uint64_t precision_step = 0;        ///< At which that is decided again.
};

/// What pictures keep from a run's first state, so that they do not change when it is resumed.
struct FirstLook {
  std::vector<double> spacings;       ///< Between neighbours, by Component::index().
  std::vector<glm::dvec3> landmarks;  ///< A sample of the particles that shine.
};

/// All that a run needs beyond a snapshot to go on with the same bits.
struct Restart {
  Parameters parameters{};
  Units units{};
  Course course{};
  FirstLook first_look{};
  /// The devices' own numbers, in input order: four reals a particle, in the parameters' precision.
  std::vector<std::byte> positions{};
  std::vector<std::byte> velocities{};
  std::vector<std::byte> forces{};
  std::vector<std::byte> smoothing{};  ///< A float a particle.

  std::vector<std::byte> jerks{};              ///< For Hermite.
  std::vector<std::uint32_t> strides{};        ///< With block steps: the second word of each label.
  std::vector<std::byte> position_residues{};  ///< If the course is extended.
  std::vector<std::byte> velocity_residues{};

  /// Whether its numbers hold under these parameters: the steps and the user's force may differ.
  [[nodiscard]] bool suits(Parameters other) const {
    other.time_step = parameters.time_step;
    other.step_tolerance = parameters.step_tolerance;
    if (other.surroundings.force && parameters.surroundings.force)
      other.surroundings.force = parameters.surroundings.force;
    return other == parameters;
  }
};

}  // namespace polyglow
