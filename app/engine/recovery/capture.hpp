#pragma once

#include "compute/model/restart.hpp"
#include "compute/particles/host_state.hpp"

namespace polyglow {

/// A copy of a simulation at one step. It needs nothing of the simulation, so any thread can turn it into a
/// snapshot while the run goes on.
class Capture {
 public:
  Capture(std::shared_ptr<const Snapshot> input, HostState state, Parameters parameters,
          const RunState& run_state)
      : input_(std::move(input)),
        state_(std::move(state)),
        parameters_(std::move(parameters)),
        run_state_(run_state) {}

  [[nodiscard]] const Clock& clock() const { return run_state_.clock; }

  /// Whether its particles are to be written with 64-bit reals, where a format has the choice.
  [[nodiscard]] bool needs_doubles(const Particles& particles) const;

  /// In the input's order, units and frame. Forces are those of the state, so measure before capturing.
  [[nodiscard]] Snapshot snapshot(bool potentials = false, bool accelerations = false) const;
  /// With the devices' numbers in its restart.
  [[nodiscard]] Snapshot checkpoint() const;

 private:
  std::shared_ptr<const Snapshot> input_;
  HostState state_;
  Parameters parameters_;
  RunState run_state_;
};

}  // namespace polyglow
