#pragma once

#include "app/bench/measure/progress.hpp"
#include "app/bench/results/results.hpp"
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
  BenchWatcher* watcher = nullptr;  ///< It is null unless a window is watching.

  void enter(BenchPhase phase) const {
    if (watcher != nullptr) watcher->enter(phase);
  }
};

/// Returns the time that a case's warm-up and repeats take on a fast device.
double least_timing_seconds(const BenchCase& bench_case, bool quick);

/// Gives the watcher a short flight around the case's scene. Its workers are gone before measure_case()
/// starts its own, so the case is timed just as if nobody watched.
void show_case(const BenchCase& bench_case, const Snapshot& system, const BenchContext& context);

/// Warms up, times, and checks one case on one lineup, and fills in its status, rates, error and workers.
/// Returns a picture of the scene of that size, or an empty one if it failed. In a cluster, only the root
/// gets those, and any failure is thrown.
Image measure_case(CaseResult& result, const Snapshot& system, const BenchContext& context,
                   glm::ivec2 picture_size);

}  // namespace polyglow
