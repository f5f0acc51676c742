#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace polyglow {

/// Solvers launch their kernels through this. Between launches, the worker's thread can draw, move data or
/// abandon the step, so that a long force evaluation blocks nothing.
class LaunchScheduler {
 public:
  enum class Outcome : std::uint8_t {
    abandoned,  ///< Nothing was launched, and the evaluation must end.
    disturbed,  ///< The thread did other work meanwhile, so the time is too long.
    timed,      ///< The time is that of the launch alone.
  };
  /// The kinds of work that the load balancer tells apart.
  enum class WorkKind : std::uint8_t {
    preparing,  ///< Work that the other workers need before they can begin on their forces.
    repeated,   ///< Work after that which every worker does in full, whatever its share.
    solving,    ///< All the rest, which each worker does at its own pace.
  };
  struct Launch {
    Outcome outcome;
    double seconds = 0;
  };

  virtual ~LaunchScheduler() = default;

  /// About how long one launch may take.
  [[nodiscard]] virtual double launch_seconds() const = 0;
  /// Calls `enqueue`. Unless the work is `brief`, it then waits for the device, and meanwhile makes progress
  /// on any transfer between workers.
  virtual Launch launch(std::string_view phase, const std::function<void()>& enqueue, bool brief) = 0;
  /// Makes progress on any such transfer for as long as brief launches keep the device busy.
  virtual void progress_transfer() {}
  /// Whether other workers use the device while this one waits, so that hiding a transfer gains nothing.
  [[nodiscard]] virtual bool shares_device() const { return false; }
  /// Counts the worker's own time since the last call as that kind of work. What is left at the end of a
  /// batch of steps counts as solving.
  virtual void count_as(WorkKind /*kind*/) {}
};

}  // namespace polyglow
