#pragma once

#include <cmath>

#include "compute/model/parameters.hpp"
#include "compute/model/physics/diagnostics.hpp"
#include "compute/model/run/columns.hpp"
#include "compute/model/units/units.hpp"

namespace polyglow {

/// Time is counted in whole steps from an epoch, so that rounding errors do not add up. A new epoch starts
/// whenever the time step changes.
struct Clock {
  std::uint64_t step = 0;
  std::uint64_t epoch_step = 0;
  double epoch_time = 0;
  /// It equals counted(), unless that differs only by rounding from a time that the run was asked to reach.
  double time = 0;
  bool backwards = false;    ///< Each step makes the time earlier. Steps are counted upwards either way.
  bool logarithmic = false;  ///< The time is a scale factor, and steps are in its logarithm.

  /// Returns by how much a step of that length changes the time.
  [[nodiscard]] double directed(double length) const { return backwards ? -length : length; }
  /// Returns the length of the step that the run would take from one time to another.
  [[nodiscard]] double span(double from, double to) const {
    return directed(logarithmic ? std::log(to / from) : to - from);
  }
  /// Returns how long the run has to go until a time. It is negative if the run is moving away from it.
  [[nodiscard]] double until(double end) const { return span(time, end); }

  [[nodiscard]] double counted(double time_step) const {
    const double since = static_cast<double>(step - epoch_step) * directed(time_step);
    return logarithmic ? epoch_time * std::exp(since) : epoch_time + since;
  }

  void start_epoch() {
    epoch_step = step;
    epoch_time = time;
  }
};

/// Counts the steps of point masses and tracers that were too long for their orbits. The kernels in
/// kernels/integrate do the counting.
struct UnresolvedSteps {
  /// The value of `first_particle` while no step has been counted.
  static constexpr std::uint64_t none = UINT64_MAX;

  struct Counts {
    std::uint64_t massive = 0;
    std::uint64_t tracers = 0;
  };
  Counts coarse{};                      ///< These erred by more than COARSE_STEP.
  Counts wrong{};                       ///< These erred by more than WRONG_STEP.
  std::uint64_t first_particle = none;  ///< It is the least input index of those counted.

  UnresolvedSteps& operator+=(const UnresolvedSteps& other) {
    coarse = {coarse.massive + other.coarse.massive, coarse.tracers + other.coarse.tracers};
    wrong = {wrong.massive + other.wrong.massive, wrong.tracers + other.wrong.tracers};
    first_particle = std::min(first_particle, other.first_particle);
    return *this;
  }
};

/// The Layzer-Irvine equation says that a (K + W), plus the integral of K over the scale factor a, is
/// constant. K is the peculiar kinetic energy, and W the potential energy. In a box that does not expand, a
/// is 1.
struct CosmicEnergy {
  double scale_factor = 1;  ///< The integral has been taken up to here.
  double kinetic = 0;       ///< This is K there.
  /// The integral, less the constant, and less what changes of the softening and kicks have added.
  double balance = 0;

  /// Takes the integral up to the present, by the trapezoidal rule, and returns by how much the equation
  /// fails.
  double advance(double now, const Totals& totals) {
    balance += (now - scale_factor) * (kinetic + totals.kinetic) / 2;
    scale_factor = now;
    kinetic = totals.kinetic;
    return now * totals.energy() + balance;
  }
};

/// The scales of a periodic box's gravity that change as it evolves.
struct BoxScales {
  /// The rms acceleration before the last step, in device units. The tree's errors are relative to it.
  double typical_acceleration = 0;
  double softening_factor = 1;  ///< The softenings in the state are those of the parameters times this.
};

/// What the checks of a run's errors carry from step to step.
struct ErrorRecord {
  /// The step at which the next check is due, or 0 before the first step.
  std::uint64_t next_step = 0;
  /// How often the checks have shortened the steps.
  std::uint64_t tightenings = 0;
  /// With fields or obstacles, the energy error is relative to this, the largest scale of energy so far.
  double energy_scale = 0;
  std::optional<double> first_energy{};
  CosmicEnergy cosmic_energy{};  ///< Only a periodic box uses it.

  // The members below cover the steps since the last check.
  double component_error = 0;
  std::uint64_t component_particle = 0;  ///< The input index of one particle of that component.
  UnresolvedSteps unresolved{};
};

/// The state of a run, apart from its particles.
struct RunState {
  Clock clock{};
  std::optional<Totals> initial_totals{};  ///< The state has forces once these are set.
  double tolerance_scale = 1;              ///< The tree's last calibration found this.
  bool calibrated = false;                 ///< The tree was calibrated at this very step.
  bool extended = false;                   ///< The state has residues beside its floats.
  std::uint64_t precision_step = 0;        ///< `extended` is decided again at this step.
  ErrorRecord errors{};
  /// Velocities were changed from outside, so even the first step's are not the input's. It is not stored.
  bool kicked = false;
  BoxScales box_scales{};
  bool clustered = false;  ///< The last calibration found the box clustered: see Gravity.
};

/// What pictures keep from a run's first state, so that they do not change when it is resumed.
struct FirstView {
  /// The typical distance between neighbouring particles, by Component::index().
  std::vector<double> spacings;
  /// The positions of a sample of the luminous particles, which the camera frames.
  std::vector<glm::dvec3> landmarks;
};

/// All that a run needs beyond a snapshot to go on with the same bits. An output that is not a checkpoint has
/// only the parameters and the clock.
struct Restart {
  Parameters parameters{};
  Units units{};
  RunState run_state{};
  FirstView first_view{};

  /// The devices' own numbers in input order, by index_of(Column). Only the columns that the run has and that
  /// a checkpoint stores are filled.
  std::array<std::vector<std::byte>, column_count> columns{};
  std::vector<std::uint32_t> strides{};  ///< With block steps, they are each label's second word.

  /// Whether it has the columns from the devices, as a checkpoint does.
  [[nodiscard]] bool has_state() const { return !columns[index_of(Column::position)].empty(); }
  /// Whether it has those columns, and their forces are still valid under the other parameters.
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

inline bool runs_backwards(const Snapshot& snapshot) {
  return is_checkpoint(snapshot) && snapshot.restart->run_state.clock.backwards;
}

/// Whether a run from this input no longer has the input's own positions and velocities.
inline bool has_moved(const RunState& run_state, const Snapshot& input) {
  return run_state.kicked || run_state.clock.step != step_of(input);
}

}  // namespace polyglow
