#pragma once

#include <functional>

#include "compute/device/device.hpp"

namespace polyglow {

/// What a solver's thread does around launches, so that a long evaluation blocks nothing.
class Interlude {
 public:
  virtual ~Interlude() = default;

  /// About how long one launch may take.
  [[nodiscard]] virtual double launch_seconds() const = 0;

  enum class Outcome : std::uint8_t {
    abandoned,  ///< Nothing was launched, and the evaluation must end.
    disturbed,  ///< The thread did other work meanwhile, so the time is too long.
    timed,
  };
  struct Launch {
    Outcome outcome;
    double seconds = 0;
  };

  /// Calls `enqueue`, and waits for the device unless the work is `brief`.
  virtual Launch launch(const std::function<void()>& enqueue, bool brief) = 0;
};

/// In device units.
struct Gravity {
  double gravitational_constant = 1;
  double softening = 0;
  Precision precision = Precision::fp32;
};

struct ForceRequest {
  const cl::Buffer& sources;  ///< Position and mass of every particle, then massless rows to a whole tile.
  std::size_t source_count;
  const cl::Buffer& targets;  ///< The rows of `sources` that need forces.
  std::size_t target_count;
  const cl::Buffer& forces;  ///< Receives one row a target.
  bool with_potential;       ///< Changes no bit of the accelerations.
};

/// A target's force depends on the sources alone: never on the other targets, or on timing.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Returns false if abandoned. Brief work may still be in the device's queue on return.
  virtual bool evaluate(const ForceRequest& request, Interlude& interlude) = 0;
};

}  // namespace polyglow
