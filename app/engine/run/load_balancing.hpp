#pragma once

#include "app/engine/run/distributed_state.hpp"

namespace polyglow {

/// Collective. Tells the balancer what the last steps cost each worker, and moves particles if it changes the
/// shares. `seconds` is how long those steps took.
void rebalance(Deployment& workers, DistributedState& state, double seconds, std::size_t steps);

/// Drops what the workers have measured since the last call, because it was not the work of steps.
void discard_work_times(Deployment& workers);

}  // namespace polyglow
