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

  /// Whether its particles are to be written with 64-bit reals, where a format has the choice.
  [[nodiscard]] bool needs_doubles(const Particles& particles) const;
  /// Returns the system in the input's order, units and frame. Forces are those of the state, so measure
  /// before capturing.
  [[nodiscard]] Snapshot snapshot(bool potentials = false, bool accelerations = false) const;
  /// Returns a snapshot whose restart has the devices' own numbers, from which a run goes on bit for bit.
  [[nodiscard]] Snapshot checkpoint() const;

 private:
  std::shared_ptr<const Snapshot> input_;
  std::shared_ptr<const HostState> state_;  ///< It is null for a snapshot that is only shown.
  Parameters parameters_;
  RunState run_state_;
};

}  // namespace polyglow
