#pragma once

#include <functional>

#include "compute/device/device.hpp"
#include "compute/domain/partition.hpp"

namespace polyglow {

/// What a solver's thread does around launches, so that a long evaluation blocks nothing.
class Interlude {
 public:
  enum class Outcome : std::uint8_t {
    abandoned,  ///< Nothing was launched, and the evaluation must end.
    disturbed,  ///< The thread did other work meanwhile, so the time is too long.
    timed,
  };
  struct Launch {
    Outcome outcome;
    double seconds = 0;
  };

  virtual ~Interlude() = default;

  /// About how long one launch may take.
  [[nodiscard]] virtual double launch_seconds() const = 0;
  /// Calls `enqueue`, and waits for the device unless the work is `brief`.
  virtual Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) = 0;
  /// Collective, even for an abandoned evaluation: each worker has its part of a table with one row a source,
  /// and gets the rest. A worker with no use for them gives a null buffer.
  virtual void all_gather(const cl::Buffer& table, std::size_t row_bytes) = 0;
};

/// In device units.
struct Gravity {
  double gravitational_constant = 1;
  double softening = 0;
  Precision precision = Precision::fp32;
  SolverKind solver = SolverKind::direct;
  double accuracy = 0;
};

struct ForceRequest {
  const cl::Buffer& sources;  ///< Position and mass of every particle, then massless rows to a whole tile.
  std::size_t source_count;
  const cl::Buffer& targets;  ///< The rows of `sources` that need forces.
  std::size_t target_count;
  const cl::Buffer& forces;  ///< Receives one row a target.
  bool with_potential;       ///< Changes no bit of the accelerations.

  // For the tree solver, which always gives potentials.

  const cl::Buffer& strengths;  ///< A float a source: the size of its last acceleration.
  bool strengths_known;         ///< If not, the solver estimates them.
  Share part;  ///< This worker's part of the work, in whatever order the solver puts the sources.
  const cl::Buffer& smoothing;  ///< Receives a float a target: a distance to its neighbours.
  double tolerance_scale = 1;   ///< From calibration.
};

/// A target's force depends on the sources and strengths alone: never on the split, or on timing.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Returns false if abandoned. Brief work may still be in the device's queue on return.
  virtual bool evaluate(const ForceRequest& request, Interlude& interlude) = 0;
};

}  // namespace polyglow
