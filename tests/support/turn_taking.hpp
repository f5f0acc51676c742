// Workers of the tree solver that take turns, so that each has device 0 to itself while it is timed.
#pragma once

#include <map>

#include "compute/device/launch/kernel_form.hpp"
#include "compute/gravity/force_evaluator.hpp"

namespace polyglow {

/// The measurements of one worker's step. Times are in seconds.
struct StepProfile {
  /// The time of the worker's launches in each phase.
  std::map<std::string_view, double> phases;
  /// The time of the launches and of the host's work between them, without transfers.
  double work = 0;
  /// The time until the tree walk begins. It includes the transfers so far, which overlap no work.
  double preparing = 0;
  /// The time from the start of the walk to the end of the step, without transfers.
  double solving = 0;
  /// The part of `solving` that can overlap the late transfer.
  double interior = 0;
  /// The time of the transfers that complete after the walk has begun.
  double late_transfer = 0;
  std::size_t count = 0;
  std::size_t bytes_received = 0;
  std::size_t device_bytes = 0;
};

struct TurnTaking {
  std::vector<double> shares{1};
  std::size_t steps = 1;
  double time_step = 0;
  double tolerance_scale = 1;
  bool known_forces = false;  ///< If set, the state already holds its forces.
  std::optional<KernelForm> form{};
};

/// Takes the steps and returns a profile for each step and worker. `state` receives the final particles.
std::vector<std::vector<StepProfile>> profile_steps(HostState& state, const Gravity& gravity,
                                                    const TurnTaking& plan);

}  // namespace polyglow
