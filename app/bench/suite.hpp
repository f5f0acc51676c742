#pragma once

#include <filesystem>

#include "app/bench/results.hpp"
#include "app/engine/workers/fault_policy.hpp"
#include "render/gl_context.hpp"

namespace polyglow {

struct BenchSettings {
  std::vector<BenchCase> cases;
  std::vector<DeviceInfo> devices;
  std::vector<std::size_t> workers;  ///< The device of each.
  bool quick = false;
  std::optional<GlApi> gl;
  std::filesystem::path folder;
  FaultPolicy fault_policy;  ///< Quitting ends it, with the cases so far.
  std::function<void(const std::string&)> tell;
};

/// Runs each case on each lineup. After each, it writes that one's screenshot, and results.json and
/// results.md anew.
BenchResults run_benchmark(const BenchSettings& settings);

}  // namespace polyglow
