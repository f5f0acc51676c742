#pragma once

#include "compute/model/diagnostics.hpp"
#include "compute/model/parameters.hpp"
#include "compute/model/units/units.hpp"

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

/// Steps of single bodies and tracers that were too long for their orbits, as kernels/integrate/motion.h
/// counts them.
struct UnresolvedSteps {
  struct Counts {
    std::uint64_t massive = 0;
    std::uint64_t tracers = 0;
  };
  Counts coarse{};                               ///< With an error above COARSE_STEP.
  Counts wrong{};                                ///< Above WRONG_STEP.
  std::uint64_t first_particle = max_particles;  ///< The least input index among them.

  UnresolvedSteps& operator+=(const UnresolvedSteps& other) {
    coarse = {coarse.massive + other.coarse.massive, coarse.tracers + other.coarse.tracers};
    wrong = {wrong.massive + other.wrong.massive, wrong.tracers + other.wrong.tracers};
    first_particle = std::min(first_particle, other.first_particle);
    return *this;
  }
};

/// What the checks of a run's errors carry from step to step.
struct ErrorRecord {
  std::uint64_t next_step = 0;  ///< Of a check, or 0 before the first step.
  std::uint64_t tightenings = 0;
  double energy_scale = 0;  ///< In fields: the largest so far.
  std::optional<double> first_energy{};
  // Since the last check.
  double component_error = 0;
  std::uint64_t component_particle = 0;  ///< The input index of one particle of that component.
  UnresolvedSteps unresolved{};
};

/// What a run has come to, apart from its particles.
struct RunState {
  Clock clock{};
  std::optional<Totals> initial_totals{};  ///< Once these are known, the state has forces.
  double tolerance_scale = 1;              ///< From the tree's last calibration.
  bool calibrated = false;                 ///< At this very step.
  bool extended = false;                   ///< The state has residues beside its single precision.
  std::uint64_t precision_step = 0;        ///< At which that is decided again.
  ErrorRecord errors{};
};

/// What pictures keep from a run's first state, so that they do not change when it is resumed.
struct FirstLook {
  std::vector<double> spacings;       ///< Between neighbours, by Component::index().
  std::vector<glm::dvec3> landmarks;  ///< A sample of the particles that shine.
};

/// All that a run needs beyond a snapshot to go on with the same bits. A plain output has only the parameters
/// and the clock.
struct Restart {
  Parameters parameters{};
  Units units{};
  RunState run_state{};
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

  /// Whether it has the devices' numbers, as a checkpoint does.
  [[nodiscard]] bool has_state() const { return !positions.empty(); }
  /// Whether its numbers hold under these parameters.
  [[nodiscard]] bool suits(const Parameters& other) const {
    return has_state() && same_forces(parameters, other);
  }
};

inline std::uint64_t step_of(const Snapshot& snapshot) {
  return snapshot.restart ? snapshot.restart->run_state.clock.step : 0;
}

inline bool is_checkpoint(const Snapshot& snapshot) {
  return snapshot.restart && snapshot.restart->has_state();
}

}  // namespace polyglow
