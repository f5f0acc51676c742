#pragma once

#include "app/bench/results.hpp"
#include "app/engine/frames/offscreen.hpp"
#include "app/io/media/png.hpp"

namespace polyglow {

/// What a case is run with. Pictures go to no window, so nothing waits for a display's refresh.
struct BenchContext {
  const std::vector<DeviceInfo>& devices;
  const std::vector<std::size_t>& workers;  ///< The device of each of this process's workers.
  Cluster& cluster;
  Offscreen& offscreen;
  const FaultPolicy& fault_policy;
  bool quick = false;
};

/// Warms up, times, and checks one case on one lineup, and fills in its status, rates, error and workers.
/// Returns a picture of the scene of that size, or an empty one if it failed. In a cluster, only the root
/// gets those, and any failure is thrown.
Image measure_case(CaseResult& result, const Snapshot& system, const BenchContext& context,
                   glm::ivec2 picture_size);

}  // namespace polyglow
