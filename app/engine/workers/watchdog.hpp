#pragma once

#include <thread>
#include <vector>

#include "app/engine/workers/fault_policy.hpp"
#include "compute/device/monitor/heartbeat.hpp"

namespace polyglow {

/// Abandons workers whose heartbeats stop. It watches them from a thread of its own.
class Watchdog {
 public:
  /// It is called on that thread, once for each such worker.
  using Report = std::function<void(std::size_t worker, const std::string& cause)>;

  /// The limits are those of FaultPolicy.
  Watchdog(std::vector<std::shared_ptr<Heartbeat>> heartbeats, double hang_seconds, std::stop_token quitting,
           Report report);

 private:
  struct Silence {
    std::uint64_t beats = 0;
    double seconds = 0;
  };
  void poll(double seconds_passed);

  std::vector<std::shared_ptr<Heartbeat>> heartbeats_;
  double hang_seconds_;
  std::stop_token quitting_;
  Report report_;
  std::vector<Silence> silences_;
  std::jthread thread_;
};

/// Does `work`, which owns all that it uses, on a thread of its own. Throws what that throws, or if it hangs.
void run_watched(const FaultPolicy& fault_policy,
                 const std::function<void(const std::shared_ptr<Heartbeat>&)>& work);

/// Whether this process has abandoned a worker. Its thread may hold locks of the drivers, so the process
/// should end without tearing them down.
bool has_abandoned_workers();

/// Deletes an object that holds a GL context, unless that could wait for ever for an abandoned worker.
struct DeleteUnlessHung {
  template <typename Value>
  void operator()(Value* value) const {
    if (!has_abandoned_workers()) std::default_delete<Value>()(value);
  }
};

template <typename Value>
using KeptIfHung = std::unique_ptr<Value, DeleteUnlessHung>;

template <typename Value, typename... Arguments>
KeptIfHung<Value> make_kept_if_hung(Arguments&&... arguments) {
  return KeptIfHung<Value>(std::make_unique<Value>(std::forward<Arguments>(arguments)...).release());
}

}  // namespace polyglow
