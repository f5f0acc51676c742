#pragma once

#include <memory>

#include "compute/model/run/restart.hpp"
#include "compute/particles/host_state.hpp"

namespace polyglow {

/// A system at one step, as it is to be saved. It shares only data that never changes, so any thread can turn
/// it into a snapshot while the run goes on.
class Capture {
 public:
  Capture(std::shared_ptr<const Snapshot> input, std::shared_ptr<const HostState> state,
          Parameters parameters, const RunState& run_state)
      : input_(std::move(input)),
        state_(std::move(state)),
        parameters_(std::move(parameters)),
        run_state_(run_state) {}
  /// Captures a snapshot that is only shown. It is saved as it was read.
  explicit Capture(std::shared_ptr<const Snapshot> shown)
      : input_(std::move(shown)), run_state_{.clock = {.epoch_time = input_->time, .time = input_->time}} {}

  [[nodiscard]] const Clock& clock() const { return run_state_.clock; }
  [[nodiscard]] const RunState& run_state() const { return run_state_; }
  [[nodiscard]] const Parameters& parameters() const { return parameters_; }
  [[nodiscard]] const std::shared_ptr<const HostState>& state() const { return state_; }

  /// Collective. Gives each rank the rows of its slice of the input, which is all rows if that is not
  /// divided. The members below need that.
  [[nodiscard]] Capture in_slices(Communicator& ranks) const;
  /// Does the same, but returns nothing on a rank that has no part in writing it: only the root writes a
  /// system that is not divided.
  [[nodiscard]] std::optional<Capture> to_write(Communicator& ranks) const;
  /// Makes it use another communicator of the same ranks, as another thread must.
  void use(Communicator& ranks) { ranks_ = input_->division ? &ranks : &one_rank(); }
  /// The members below are collective among these ranks.
  [[nodiscard]] Communicator& ranks() const { return *ranks_; }

  /// Whether its particles are to be written with 64-bit reals, where a format has the choice.
  [[nodiscard]] bool needs_doubles(const Snapshot& snapshot) const;
  /// Returns the system in the input's order, units and frame. Forces are those of the state, so measure
  /// before capturing.
  [[nodiscard]] Snapshot snapshot(bool potentials = false, bool accelerations = false) const;
  /// Returns a snapshot whose restart has the devices' own numbers, from which a run goes on bit for bit.
  [[nodiscard]] Snapshot checkpoint() const;

 private:
  [[nodiscard]] Snapshot copy_input() const;
  [[nodiscard]] Snapshot updated(Snapshot snapshot) const;

  std::shared_ptr<const Snapshot> input_;
  std::shared_ptr<const HostState> state_;  ///< It is null for a snapshot that is only shown.
  Parameters parameters_;
  RunState run_state_;
  Communicator* ranks_ = &one_rank();
};

}  // namespace polyglow
