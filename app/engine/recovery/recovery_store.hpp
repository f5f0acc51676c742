#pragma once

#include <map>
#include <mutex>

#include "compute/device/monitor/stopwatch.hpp"
#include "compute/particles/host_state.hpp"

namespace polyglow {

/// Holds the last consistent state on the host, and what it takes to repeat the steps since. The director
/// calls it, and any thread may call kept().
class RecoveryStore {
 public:
  struct Kept {
    std::shared_ptr<const HostState> state;
    RunState run_state;
  };

  /// Makes this the kept state.
  void keep(std::shared_ptr<HostState> state, const RunState& run_state);
  /// For a state whose units or columns may not be those of the last.
  void restart(std::shared_ptr<HostState> state, const RunState& run_state);
  /// For a course that has changed while the state has not.
  void amend(const RunState& run_state);
  [[nodiscard]] Kept kept() const;
  /// Where to copy the next state, so that a failure meanwhile leaves the kept one whole.
  std::shared_ptr<HostState> take_spare();

  /// Says how long a copy between the host and the devices took.
  void note_cost(double seconds) { cost_ = seconds; }
  /// Says how long it took to make a state, which the first copy must do too.
  void note_making(double seconds) { making_ = seconds; }
  /// Whether enough time has passed for a copy to be a small part of it.
  [[nodiscard]] bool due() const;

  /// For each step since that was taken to meet a time, that time. The others are whole steps.
  std::map<std::uint64_t, double> landings;

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<HostState> state_;
  RunState run_state_;
  std::shared_ptr<HostState> spare_;
  Stopwatch age_;
  double cost_ = 0;
  double making_ = 0;
};

}  // namespace polyglow
