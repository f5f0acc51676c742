#pragma once

#include <filesystem>
#include <mutex>

#include "compute/device/device_list.hpp"
#include "compute/device/monitor/heartbeat.hpp"
#include "compute/device/opencl.hpp"

namespace polyglow {

/// Compiles kernels, and keeps the binaries on disk by device, driver, options and source.
/// A damaged or unwritable cache only costs a compilation. Any thread may call it.
class ProgramCache {
 public:
  /// Uses polyglow/kernels in the user's cache folder.
  ProgramCache();
  explicit ProgramCache(std::filesystem::path folder) : folder_(std::move(folder)) {}

  /// Loads or compiles a program, and beats the `heartbeat` meanwhile. Unless `keep`, the disk is neither
  /// read nor written. Throws CompileError if the compiler refuses the source.
  cl::Program build(const cl::Context& context, const DeviceInfo& info, const std::string& source,
                    const std::string& options, Heartbeat* heartbeat = nullptr, bool keep = true);
  /// From now on it only reads the folder. Asking PoCL for a binary takes longer than compiling does.
  void stop_storing() { storing_ = false; }

 private:
  [[nodiscard]] cl::Program load_or_compile(const cl::Context& context, const DeviceInfo& info,
                                            const std::string& source, const std::string& options,
                                            bool keep) const;

  std::filesystem::path folder_;
  std::atomic<bool> storing_ = true;
  /// Builds take turns, so that a second worker on a device finds the first one's binary.
  std::timed_mutex building_;
};

}  // namespace polyglow
