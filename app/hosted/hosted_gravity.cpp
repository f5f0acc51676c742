#include "app/hosted/hosted_gravity.hpp"

#include "app/engine/workers/placement/device_choice.hpp"

namespace polyglow {
namespace {

/// Below this, dividing the particles among several devices on the host takes longer than one device would.
constexpr std::size_t fewest_to_share = 20'000'000;

}  // namespace

HostedGravity::HostedGravity(const Options& options) : chooses_devices_(leaves_devices_open(options)) {
  choose_devices(options, single_process(), setup_);
}

bool HostedGravity::find(const ForceProblem& problem, const Preferences& wanted, const ForceArrays& out,
                         const std::stop_token& stop) {
  WorkerPlan plan = setup_.plan;
  if (chooses_devices_) {
    // A direct sum has far more work for each particle.
    const std::size_t least = wanted.solver == SolverKind::direct || wanted.precision == Precision::fp64
                                  ? 200'000
                                  : fewest_to_share;
    const bool small =
        problem.rows() < least && problem.rows() < setup_.devices[plan.devices.front()].memory_bytes / 1024;
    if (small) plan.devices = {device_for_few(problem.rows(), setup_.devices).value_or(plan.devices.front())};
  }
  const Preferences of_gravity{.gravitational_constant = wanted.gravitational_constant,
                               .softening = wanted.softening,
                               .precision = wanted.precision,
                               .solver = wanted.solver,
                               .accuracy = wanted.accuracy,
                               .kernel = wanted.kernel};
  try {
    return calculators_.try_emplace(plan.devices, setup_.devices, plan)
        .first->second.find(problem, of_gravity, out, stop);
  } catch (const DeviceFault&) {
    // The next call starts new workers.
    calculators_.erase(plan.devices);
    throw;
  }
}

}  // namespace polyglow
