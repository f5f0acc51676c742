#pragma once

#include <functional>
#include <memory>
#include <stop_token>
#include <string>

#include "compute/model/span.hpp"

namespace polyglow {

class Capture;
class Heartbeat;

inline constexpr double default_hang_seconds = 30;

/// A worker that a run went on without.
struct Incident {
  std::size_t device = 0;
  std::string cause;               ///< It names the device.
  std::uint64_t step = 0;          ///< The last step that was complete.
  std::uint64_t resumed_from = 0;  ///< The step of the recovery copy that the other workers took over.
  std::size_t worker = 0;          ///< Its number among the workers of that moment.

  /// Describes it for the user.
  [[nodiscard]] std::string words() const;
  bool operator==(const Incident&) const = default;
};

/// What became of a process that tried a driver's GL sharing.
struct SharingOutcome {
  std::string fault{};     ///< How it crashed or hung. Empty if it shared, or was refused with an error.
  bool conclusive = true;  ///< Another trial would end the same way.
};
/// Tries a device under EGL, or else under GLX or WGL. It calls `while_waiting` several times a second.
using SharingTrial =
    std::function<SharingOutcome(std::size_t device, bool egl, const std::function<void()>& while_waiting)>;

/// How a system's workers are watched, and who is told about them.
struct FaultPolicy {
  /// A worker that gives no sign of life for this long has hung. A compiler gets ten times as long.
  double hang_seconds = default_hang_seconds;
  /// Once it is stopped, hung workers get five seconds at most, and lost steps are not repeated.
  std::stop_token quitting{};
  /// It is called on the thread that calls the system.
  std::function<void(const Incident&)> on_incident{};
  /// Saves the last consistent state of a run that cannot go on, and returns a sentence for the error.
  /// In a cluster, another thread may call it, on each rank that has a part to write.
  std::function<std::string(const Capture&)> rescue{};
  /// It is called on the workers' threads with their numbers and devices, and must own all that it uses.
  std::function<void(std::size_t worker, std::size_t device, const Span&)> trace{};
  bool stores_kernels = true;  ///< See ProgramCache::stop_storing().
  bool checks_errors = true;   ///< A benchmark turns this off, so that it times nothing but steps.
  /// The simulation calls these with a sentence: the first when an error is beyond its limit, and the second
  /// when the steps are tightened.
  std::function<void(const std::string&)> on_warning{};
  std::function<void(const std::string&)> on_note{};
  /// It is called on the workers' threads. Without it, only drivers that have passed a trial before may share
  /// with GL.
  SharingTrial sharing_trial{};
  /// It is called on a new worker's thread. The heartbeat says whether the worker is compiling kernels.
  std::function<void(std::size_t device, const std::shared_ptr<const Heartbeat>&)> on_worker_start{};
};

}  // namespace polyglow
