#pragma once

#include <map>
#include <string>
#include <string_view>

#include "compute/device/monitor/timeline.hpp"
#include "compute/device/program_cache.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

/// The compiler option that tells a kernel whether the state has residues.
constexpr std::string_view extended_define(bool extended) {
  return extended ? " -D EXTENDED" : "";
}

/// Builds the embedded files of kernels/ for one device, with the options that it needs and the counters of
/// launch_count.hpp, and keeps the programs. Only the device's thread may use it, always with the same
/// context. All that the constructor is given outlives it.
class ProgramBuilder {
 public:
  ProgramBuilder(const DeviceInfo& info, ProgramCache& cache, Heartbeat& heartbeat, const Timeline& timeline)
      : info_(info), cache_(cache), heartbeat_(heartbeat), timeline_(timeline) {}

  /// Builds the file with this base name, after the `preamble`, unless it has done so already.
  cl::Program build(const cl::Context& context, std::string_view file, Precision precision,
                    std::string_view defines, const std::string& preamble);
  /// Builds the file with a user's code after it, which never goes to the cache on disk. Throws CompileError
  /// if the compiler refuses it.
  cl::Program build_with(const cl::Context& context, std::string_view file, Precision precision,
                         std::string_view defines, const std::string& epilogue);

 private:
  [[nodiscard]] std::string options_for(Precision precision, std::string_view defines) const;

  const DeviceInfo& info_;
  ProgramCache& cache_;
  Heartbeat& heartbeat_;
  const Timeline& timeline_;
  std::map<std::string, cl::Program> built_;
  /// For each file and set of options, the last epilogue and its program.
  std::map<std::string, std::pair<std::string, cl::Program>> built_with_;
};

}  // namespace polyglow
