#pragma once

#include <filesystem>

#include "app/bench/measure/progress.hpp"
#include "app/bench/results/results.hpp"
#include "app/engine/workers/fault_policy.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

struct BenchSettings {
  std::vector<BenchCase> cases;
  std::vector<DeviceInfo> devices;
  std::vector<std::size_t> workers;  ///< It has a device index for each worker.
  bool quick = false;
  std::optional<GlApi> gl;
  std::filesystem::path folder;
  FaultPolicy fault_policy;  ///< Its `quitting` token ends the benchmark, with the cases so far.
  std::function<void(const std::string&)> on_progress;
  BenchWatcher* watcher = nullptr;  ///< It is null unless a window is watching. A cluster has none.
};

/// Runs each case on each lineup. After each, it writes a card and rewrites results.json and
/// results.md. At the end, it writes summary.png.
///
/// In a cluster it is collective, and each process has settings for its own workers. The root runs its
/// devices alone, and then all workers run together. Only the root writes, reports progress, and gets the
/// results.
BenchResults run_benchmark(const BenchSettings& settings, Cluster& cluster);

}  // namespace polyglow
