#pragma once

#include <map>

#include "app/engine/forces/force_calculator.hpp"
#include "app/setup/choices.hpp"

namespace polyglow {

/// Finds forces on the devices that some options ask for. It is made, used and destroyed on one thread.
class HostedGravity {
 public:
  /// Throws DeviceFault if there is no device.
  explicit HostedGravity(const Options& options);

  /// See ForceCalculator::find().
  bool find(const ForceProblem& problem, const Preferences& wanted, const ForceArrays& out,
            const std::stop_token& stop);

 private:
  bool chooses_devices_;
  Setup setup_;
  std::map<std::vector<std::size_t>, ForceCalculator>
      calculators_;  ///< There is one for each set of devices so far.
};

}  // namespace polyglow
