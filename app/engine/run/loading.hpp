#pragma once

#include "app/engine/workers/deployment.hpp"
#include "app/engine/workers/worker/worker_load.hpp"

namespace polyglow {

/// Collective. Divides a state among the workers by their present shares, and brings each process the rows of
/// its workers. `state` has the rows that this process holds. With `smoothed`, they have smoothing lengths.
WorkerLoad prepare_load(std::shared_ptr<const HostState> state, Deployment& workers, const Gravity& gravity,
                        bool smoothed);

}  // namespace polyglow
