#include "compute/device/device.hpp"

#include <fmt/format.h>

#include <sstream>

#include "embedded/kernels.hpp"

namespace polyglow {
namespace {

/// An embedded file with its includes in place, and with the line numbers of the real files.
std::string expand(std::string_view file) {
  constexpr std::string_view directive = "#include \"";
  std::string source = fmt::format("#line 1 \"{}\"\n", file);
  std::istringstream lines{std::string(embedded::kernels(file))};
  int number = 1;
  for (std::string line; std::getline(lines, line);) {
    ++number;
    if (line.starts_with(directive)) {
      source += expand(line.substr(directive.size(), line.rfind('"') - directive.size()));
      line = fmt::format("#line {} \"{}\"", number, file);
    }
    source += line + '\n';
  }
  return source;
}

/// A buffer's part of a total. The driver may free the buffer after its device is gone.
struct Entry {
  std::shared_ptr<std::atomic<std::size_t>> total;
  std::size_t bytes;
};

void CL_CALLBACK strike_out(cl_mem /*buffer*/, void* data) {
  const std::unique_ptr<Entry> entry(static_cast<Entry*>(data));
  *entry->total -= entry->bytes;
}

}  // namespace

Device::Device(DeviceInfo info, ProgramCache& programs, std::vector<cl_context_properties> properties,
               Monitor monitor)
    : info_(std::move(info)),
      programs_(programs),
      heartbeat_(std::move(monitor.heartbeat)),
      timeline_(std::move(monitor.trace)) {
  const cl::Device device(static_cast<cl_device_id>(info_.handle));
  cl_platform_id platform = nullptr;
  device.getInfo(CL_DEVICE_PLATFORM, &platform);
  properties.insert(properties.end(),
                    {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0});
  call("clCreateContext", [&] { context_ = cl::Context(device, properties.data()); });
  const cl_command_queue_properties profiling = timeline_.wanted() ? CL_QUEUE_PROFILING_ENABLE : 0;
  call("clCreateCommandQueue", [&] {
    queue_ = cl::CommandQueue(context_, device, profiling);
    transfer_queue_ = cl::CommandQueue(context_, device, profiling);
  });
  LaunchCounts::Counts zeros{};
  call("clCreateBuffer", [&] {
    launch_counts_ =
        cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros.data());
  });
}

std::string Device::options_for(Precision precision, std::string_view defines) const {
  // Some drivers print warnings to standard error.
  std::string options = fmt::format("-w {}", defines);
  if (precision == Precision::fp64) options += " -D DOUBLE_PRECISION";
  if (info_.hardware_fma) options += " -D HARDWARE_FMA";
  if (info_.inline_ptx) options += " -D INLINE_PTX";
  return options;
}

cl::Program Device::build_with(std::string_view file, Precision precision, std::string_view defines,
                               const std::string& epilogue) const {
  std::string options = options_for(precision, defines);
  // PoCL 3 rewrites each call that leads to a printf, and forgets its calling convention. That of a static
  // function is not the usual one, so the optimiser takes the call for unreachable and empties the kernel.
  if (info_.is_pocl() && epilogue.find("printf") != std::string::npos) options += " -D static=";
  auto& [last, program] = built_with_[fmt::format("{} {}", file, options)];
  if (program() == nullptr || last != epilogue) {
    const Timeline::Scope scope(timeline_, "compiler");
    program = programs_.build(context_, info_, with_launch_counts(expand(file)) + epilogue, options,
                              heartbeat_.get(), false);
    last = epilogue;
  }
  return program;
}

cl::Program Device::build(std::string_view file, Precision precision, std::string_view defines,
                          const std::string& preamble) const {
  const std::string options = options_for(precision, defines);
  cl::Program& program = built_[fmt::format("{} {} {}", file, options, preamble)];
  if (program() == nullptr) {
    const Timeline::Scope scope(timeline_, "compiler");
    program = programs_.build(context_, info_, preamble + with_launch_counts(expand(file)), options,
                              heartbeat_.get());
  }
  return program;
}

cl::Buffer Device::allocate(std::size_t bytes, cl_mem_flags flags, void* host) const {
  if (bytes > info_.max_allocation_bytes) {
    throw std::runtime_error(fmt::format(
        "a buffer of {} MiB is needed, and the device allows {} MiB; use fewer particles, a smaller "
        "picture or another device",
        bytes >> 20U, info_.max_allocation_bytes >> 20U));
  }
  cl::Buffer buffer;
  call("clCreateBuffer",
       [&] { buffer = cl::Buffer(context_, flags, std::max(bytes, std::size_t{64}), host); });
  if ((flags & (CL_MEM_ALLOC_HOST_PTR | CL_MEM_USE_HOST_PTR)) == 0) {
    *allocated_bytes_ += bytes;
    // Wine has no callbacks, and its buffers then go uncounted.
    auto* entry = new Entry{allocated_bytes_, bytes};
    if (clSetMemObjectDestructorCallback(buffer(), strike_out, entry) != CL_SUCCESS)
      strike_out(buffer(), entry);
  }
  return buffer;
}

cl::Buffer Device::allocate_zeroed(std::size_t bytes) const {
  bytes = round_up(std::max(bytes, std::size_t{1}), 64);
  cl::Buffer buffer = allocate(bytes);
  fill(buffer, cl_uint{0}, 0, bytes);
  return buffer;
}

cl::Buffer Device::upload(const void* data, std::size_t bytes) const {
  cl::Buffer buffer = allocate(bytes);
  write(buffer, 0, bytes, data);
  return buffer;
}

void Device::set_argument(cl::Kernel& kernel, cl_uint index, const Real& real) {
  if (real.precision == Precision::fp64) {
    kernel.setArg(index, real.value);
  } else {
    kernel.setArg(index, static_cast<float>(real.value));
  }
}

void Device::set_argument(cl::Kernel& kernel, cl_uint index, const std::size_t& count) {
  kernel.setArg(index, static_cast<cl_uint>(count));
}

}  // namespace polyglow
