#include "compute/device/program_cache.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <random>
#include <sstream>

#include "compute/device/compile_error.hpp"
#include "compute/model/run/digest.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;
constexpr std::size_t digest_length = 16;

/// A file holds a digest and then the binary, since some drivers crash on a damaged binary. Returns nothing
/// if they do not match.
std::vector<unsigned char> load(const fs::path& path) {
  std::ostringstream stream;
  stream << std::ifstream(path, std::ios::binary).rdbuf();
  const std::string file = stream.str();
  if (file.size() <= digest_length || !file.starts_with(digest_text(file.substr(digest_length)))) return {};
  return {file.begin() + digest_length, file.end()};
}

void store(const fs::path& path, const std::vector<unsigned char>& binary) {
  std::error_code ignored;
  fs::create_directories(path.parent_path(), ignored);
  const fs::path draft = fmt::format("{}.{:x}", path.string(), std::random_device()());
  const std::string bytes(binary.begin(), binary.end());
  std::ofstream(draft, std::ios::binary) << digest_text(bytes) << bytes;
  fs::rename(draft, path, ignored);
}

std::optional<cl::Program> from_binary(const cl::Context& context, const cl::Device& device,
                                       const std::vector<unsigned char>& binary, const std::string& options) {
  if (binary.empty()) return std::nullopt;
  try {
    cl::Program program(context, {device}, {binary});
    program.build(device, options.c_str());
    return program;
  } catch (const cl::Error&) {
    return std::nullopt;
  }
}

/// A driver that has failed may have no log.
std::string build_log(const cl::Program& program, const cl::Device& device) {
  try {
    return program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  } catch (const cl::Error&) {
    return {};
  }
}

cl::Program compile_source(const cl::Context& context, const DeviceInfo& info, const std::string& source,
                           const std::string& options) {
  constexpr int most_attempts = 8;
  const cl::Device device(static_cast<cl_device_id>(info.handle));
  for (int attempt = 1;; ++attempt) {
    cl::Program program(context, source);
    const cl_int status = clBuildProgram(program(), 1, &device(), options.c_str(), nullptr, nullptr);
    if (status == CL_SUCCESS) return program;
    const std::string log = build_log(program, device);
    // PoCL 5 fails, and names no error, if another process writes the same program to its cache meanwhile.
    if (status == CL_BUILD_PROGRAM_FAILURE && info.is_pocl() && log.find("error") == std::string::npos &&
        attempt < most_attempts)
      continue;
    const std::string message =
        fmt::format("the driver cannot compile a kernel ({}); update it or choose another device{}{}",
                    describe(cl::Error(status, "clBuildProgram")), log.empty() ? "" : ". It said:\n", log);
    if (status == CL_BUILD_PROGRAM_FAILURE) throw CompileError(message, log);
    throw std::runtime_error(message);
  }
}

/// PoCL has a cache of its own, and takes many seconds to make a binary of a kernel with barriers. Those are
/// the kernels that use local memory. The source does not tell, since the options may leave them out.
bool has_costly_binary(cl::Program program, const DeviceInfo& info) {
  if (!info.is_pocl()) return false;
  const cl::Device device(static_cast<cl_device_id>(info.handle));
  std::vector<cl::Kernel> kernels;
  program.createKernels(&kernels);
  return std::ranges::any_of(kernels, [&](const cl::Kernel& kernel) {
    return kernel.getWorkGroupInfo<CL_KERNEL_LOCAL_MEM_SIZE>(device) > 0;
  });
}

}  // namespace

ProgramCache::ProgramCache() : folder_(cache_folder().empty() ? "" : cache_folder() / "polyglow/kernels") {}

cl::Program ProgramCache::build(const cl::Context& context, const DeviceInfo& info, const std::string& source,
                                const std::string& options, Heartbeat* heartbeat, bool keep) {
  Heartbeat unwatched;
  if (heartbeat == nullptr) heartbeat = &unwatched;
  std::unique_lock lock(building_, std::defer_lock);
  while (!lock.try_lock_until(std::chrono::system_clock::now() + std::chrono::milliseconds(20)))
    heartbeat->beat();
  heartbeat->set_compiling(true);
  heartbeat->beat("clBuildProgram");
  try {
    cl::Program program = load_or_compile(context, info, source, options, keep);
    heartbeat->returned();
    return program;
  } catch (const CompileError&) {
    heartbeat->returned();
    throw;
  }
}

cl::Program ProgramCache::load_or_compile(const cl::Context& context, const DeviceInfo& info,
                                          const std::string& source, const std::string& options,
                                          bool keep) const {
  const cl::Device device(static_cast<cl_device_id>(info.handle));
  const fs::path path = folder_ / digest_text(fmt::format("{}\n{}\n{}\n{}\n{}", info.platform, info.name,
                                                          info.driver, options, source));
  keep = keep && !folder_.empty();
  if (keep) {
    if (auto program = from_binary(context, device, load(path), options)) return *program;
  }
  cl::Program program = compile_source(context, info, source, options);
  if (storing_ && keep && !has_costly_binary(program, info))
    store(path, program.getInfo<CL_PROGRAM_BINARIES>().at(0));
  return program;
}

}  // namespace polyglow
