#pragma once

#include <deque>
#include <memory>
#include <vector>

#include "app/engine/run/error_control.hpp"

namespace polyglow {

/// All that it takes to bring a Simulation back to one step, with the same bits. It shares only data that
/// never changes.
struct SavedState {
  RunModel model{};
  std::shared_ptr<const HostState> particles{};
  RunState run{};
  ErrorControl::Progress progress{};
  std::vector<ErrorWarning> warnings{};
  std::deque<TrailMark> trail{};
  Parameters first_parameters{};
  bool retuned = false;

  [[nodiscard]] Capture capture() const { return {model.input, particles, model.physics.parameters, run}; }
};

}  // namespace polyglow
