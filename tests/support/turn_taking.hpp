// Workers of the tree solver that take turns, so that each has device 0 to itself while it is timed.
#pragma once

#include <map>

#include "compute/device/launch/kernel_form.hpp"
#include "compute/gravity/solver.hpp"

namespace polyglow {

/// One worker's step, in seconds.
struct StepProfile {
  std::map<std::string_view, double> phases;  ///< Of its launches.
  double work = 0;       ///< All but transfers: those launches, and what lies between them.
  double preparing = 0;  ///< Until its walk begins, with the transfers so far, which nothing hides.
  double solving = 0;    ///< From then on, without the late shipment.
  double inland = 0;     ///< The part of that which can hide the late shipment.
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
  bool known_forces = false;  ///< Skips finding the state's forces first.
  std::optional<KernelForm> form{};
};

/// Takes steps, and returns the profiles of each step's workers. The state receives the result.
std::vector<std::vector<StepProfile>> profile_steps(HostState& state, const Gravity& gravity,
                                                    const TurnTaking& plan);

}  // namespace polyglow
