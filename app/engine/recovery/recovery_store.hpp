#pragma once

#include <map>
#include <mutex>

#include "app/engine/recovery/capture.hpp"
#include "compute/device/monitor/stopwatch.hpp"

namespace polyglow {

/// What it takes to repeat the steps since the recovery copy, beyond taking whole steps.
struct ReplayLog {
  /// A change of the time step or its tolerance, with the run's state just after it.
  struct StepChange {
    Parameters parameters;
    RunState run_state;
  };

  /// For each step that was taken in order to meet a time, that time.
  std::map<std::uint64_t, double> end_times;
  /// By the step at which each was made.
  std::map<std::uint64_t, StepChange> step_changes;

  /// Drops what was done after that step, because the run goes on from there instead.
  void forget_after(std::uint64_t step);
};

/// Holds the recovery copy, which is the last consistent state of a run on the host. In a cluster, each rank
/// holds some of its rows, and changing the copy is collective. Any thread may call copy() and common_copy().
/// Only the simulation's thread may call the rest.
class RecoveryStore {
 public:
  explicit RecoveryStore(Communicator& ranks = one_rank()) : ranks_(ranks) {}

  /// Starts anew from a state whose size, units or columns may differ from the last one's.
  void restart(std::shared_ptr<const Snapshot> input, HostState state, const Parameters& parameters,
               const RunState& run_state);
  /// Does the same with a state that others share.
  void restart(std::shared_ptr<const Snapshot> input, std::shared_ptr<const HostState> state,
               const Parameters& parameters, const RunState& run_state);
  /// Returns where to download the next state, so that a failure meanwhile leaves the copy whole.
  std::shared_ptr<HostState> take_spare();
  /// Makes that state the copy.
  void keep(std::shared_ptr<const HostState> state, const Parameters& parameters, const RunState& run_state);
  /// Changes what goes with the copy's particles, which must be those that the workers hold.
  void amend(const Parameters& parameters, const RunState& run_state) {
    keep(copy().state(), parameters, run_state);
  }

  [[nodiscard]] Capture copy() const;
  /// Collective, among other threads than the simulations'. Returns copies of one step on all ranks.
  [[nodiscard]] Capture common_copy(Communicator& ranks) const;
  /// A new copy drops the entries that lead up to it.
  [[nodiscard]] ReplayLog& log() { return log_; }

  /// Records how long a transfer of the state between the host and the devices took.
  void note_transfer(double seconds) { transfer_seconds_ = seconds; }
  /// Records how long it took to make a state on the host, which the first download must do too.
  void note_allocation(double seconds) { allocation_seconds_ = seconds; }
  /// About how long a copy takes, if it needs new memory.
  [[nodiscard]] double seconds_for_new_copy() const { return transfer_seconds_ + allocation_seconds_; }
  /// Whether so much time has passed that a new copy would be a small part of it.
  [[nodiscard]] bool due() const;

 private:
  /// A state comes back here when its last user lets go of it. That user may be another thread, such as a
  /// writer of files or a hung worker, and the mutex orders its reads before the next download.
  struct Spare {
    std::mutex mutex;
    std::unique_ptr<HostState> state;
  };

  [[nodiscard]] std::shared_ptr<HostState> lend(std::unique_ptr<HostState> state) const;

  Communicator& ranks_;
  std::shared_ptr<Spare> spare_;
  std::shared_ptr<const Snapshot> input_;
  mutable std::mutex mutex_;
  // The mutex guards these two alone.
  std::optional<Capture> copy_;
  std::uint64_t copies_ = 0;
  ReplayLog log_;
  Stopwatch age_;
  double transfer_seconds_ = 0;
  double allocation_seconds_ = 0;
};

}  // namespace polyglow
