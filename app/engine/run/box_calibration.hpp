#pragma once

#include <functional>

#include "app/engine/queries/force_error.hpp"
#include "compute/model/run/restart.hpp"

namespace polyglow {

/// Collective. Calibrates an approximate solver in a periodic box, from its `last` scale if it has one. It
/// also measures the box's typical acceleration, and gives that to the workers and to `scales`. `find_forces`
/// leaves the forces for a scale of the tolerance in the shards, or returns false if it was stopped. This
/// then returns nothing, and leaves the scales as they were.
std::optional<double> calibrate_box(Deployment& workers, const Physics& physics, ForceErrorSample& sample,
                                    std::optional<double> last, BoxScales& scales,
                                    const std::function<bool(double)>& find_forces,
                                    const std::stop_token& stop);

/// Collective. Whether the box's accelerations have grown so large that expansions of the usual order suit it
/// best.
bool is_clustered(Deployment& workers, const Physics& physics, const BoxScales& scales);

}  // namespace polyglow
