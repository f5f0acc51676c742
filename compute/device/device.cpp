#include "compute/device/device.hpp"

#include <fmt/format.h>

#include "compute/device/launch/kernel_gate.hpp"

namespace polyglow {
namespace {

/// One buffer's part of the allocated total. It shares the total, since the driver may free the buffer after
/// its Device is gone.
struct Allocation {
  std::shared_ptr<std::atomic<std::size_t>> total;
  std::size_t bytes;
};

void CL_CALLBACK subtract_allocation(cl_mem /*buffer*/, void* data) {
  const std::unique_ptr<Allocation> allocation(static_cast<Allocation*>(data));
  *allocation->total -= allocation->bytes;
}

Span transfer(std::string_view name, std::size_t bytes, Track track = Track::queue) {
  return {.name = name, .activity = Activity::transfer, .track = track, .bytes = bytes};
}

}  // namespace

Device::Device(DeviceInfo info, ProgramCache& programs, std::vector<cl_context_properties> properties,
               Monitor monitor)
    : info_(std::move(info)),
      heartbeat_(std::move(monitor.heartbeat)),
      activity_(std::move(monitor.activity)),
      timeline_(std::move(monitor.trace)),
      programs_(info_, programs, *heartbeat_, timeline_) {
  const cl::Device device(static_cast<cl_device_id>(info_.handle));
  cl_platform_id platform = nullptr;
  device.getInfo(CL_DEVICE_PLATFORM, &platform);
  properties.insert(properties.end(),
                    {CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0});
  call("clCreateContext", [&] { context_ = cl::Context(device, properties.data()); });
  const cl_command_queue_properties profiling = timeline_.wanted() ? CL_QUEUE_PROFILING_ENABLE : 0;
  call("clCreateCommandQueue", [&] {
    queue_ = cl::CommandQueue(context_, device, profiling);
    read_queue_ = cl::CommandQueue(context_, device, profiling);
    write_queue_ = cl::CommandQueue(context_, device, profiling);
  });
  LaunchCounts::Counts zeros{};
  call("clCreateBuffer", [&] {
    launch_counts_ =
        cl::Buffer(context_, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros.data());
  });
}

Device::~Device() {
  if (!unwritten_.empty()) drain_quietly(queue_);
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
    auto* allocation = new Allocation{allocated_bytes_, bytes};
    if (clSetMemObjectDestructorCallback(buffer(), subtract_allocation, allocation) != CL_SUCCESS)
      subtract_allocation(buffer(), allocation);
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

void Device::set_argument(cl::Kernel& kernel, cl_uint index, const Real4& real) {
  if (real.precision == Precision::fp64) {
    kernel.setArg(index, real.value);
  } else {
    kernel.setArg(index, glm::vec4(real.value));
  }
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

void Device::call(const char* name, const std::function<void()>& make) const {
  heartbeat_->beat(name);
  make();
  heartbeat_->returned();
}

void Device::submit(const char* name, Span span, const std::function<void(cl::Event*)>& enqueue,
                    cl::Event* event) const {
  cl::Event own;
  if (timeline_.wanted()) {
    if (event == nullptr) event = &own;
    span.start = Span::Clock::now();
  }
  call(name, [&] { enqueue(event); });
  if (timeline_.wanted()) timeline_.add(span, *event);
}

void Device::await(const std::function<void()>& block) const {
  {
    const Timeline::Scope scope(timeline_, "device");
    block();
  }
  timeline_.collect();
}

void Device::check_launches() const {
  if (launches_.pending()) launches_.compare(read<LaunchCounts::Counts>(launch_counts_, 0));
}

void Device::enqueue(cl::Kernel& kernel, Grid grid, cl_uint arguments) const {
  if (grid.width == 0 || grid.height == 0) return;
  const std::string name = kernel.getInfo<CL_KERNEL_FUNCTION_NAME>();
  kernel.setArg(arguments, launch_counts_);
  kernel.setArg(arguments + 1, launches_.expect(name, grid.counts));
  // Each build of a kernel, as for another precision, has a first launch of its own.
  cl_program program = nullptr;
  kernel.getInfo(CL_KERNEL_PROGRAM, &program);
  const bool first =
      launched_.insert(name + std::to_string(reinterpret_cast<std::uintptr_t>(program))).second;
  const auto enqueue = [&](cl::Event* wanted) {
    // Drivers finish compiling a kernel at its first launch.
    if (first) heartbeat_->set_compiling(true);
    submit(
        "clEnqueueNDRangeKernel", {name, Activity::kernel, Track::queue},
        [&](cl::Event* event) {
          queue_.enqueueNDRangeKernel(kernel, cl::NullRange, {round_up(grid.width, grid.group), grid.height},
                                      {grid.group, 1}, nullptr, event);
        },
        wanted);
  };
  if (info_.is_pocl()) {
    pass_kernel_gate(info_, queue_, kernel, enqueue, heartbeat_);
  } else {
    enqueue(nullptr);
  }
  // Checking now finds a kernel that was compiled to nothing, before others follow indices that it never
  // wrote.
  if (first) check_launches();
}

void Device::copy(const cl::Buffer& from, const cl::Buffer& to, std::size_t bytes, std::size_t from_offset,
                  std::size_t to_offset) const {
  if (bytes == 0) return;
  submit("clEnqueueCopyBuffer", transfer("copy", bytes), [&](cl::Event* event) {
    queue_.enqueueCopyBuffer(from, to, from_offset, to_offset, bytes, nullptr, event);
  });
}

void Device::write(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, const void* data) const {
  if (bytes == 0) return;
  await([&] {
    submit("clEnqueueWriteBuffer", transfer("write", bytes), [&](cl::Event* event) {
      queue_.enqueueWriteBuffer(buffer, CL_TRUE, offset, bytes, data, nullptr, event);
    });
  });
}

void Device::read(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, void* data) const {
  if (bytes == 0) return;
  await([&] {
    submit("clEnqueueReadBuffer", transfer("read", bytes), [&](cl::Event* event) {
      queue_.enqueueReadBuffer(buffer, CL_TRUE, offset, bytes, data, nullptr, event);
    });
  });
  heartbeat_->set_compiling(false);
  unwritten_.clear();
}

void Device::enqueue_write(const cl::Buffer& buffer, std::size_t offset,
                           std::span<const std::byte> data) const {
  if (data.empty()) return;
  // Steps that follow each other with no wait would keep ever more.
  if (unwritten_.size() >= 256) wait();
  const std::vector<std::byte>& copy = unwritten_.emplace_back(data.begin(), data.end());
  submit("clEnqueueWriteBuffer", transfer("write", copy.size()), [&](cl::Event* event) {
    queue_.enqueueWriteBuffer(buffer, CL_FALSE, offset, copy.size(), copy.data(), nullptr, event);
  });
}

/// Enqueues a transfer on the span's track, flushes that queue, and returns the transfer's event.
cl::Event Device::start_transfer(
    const char* name, const Span& span,
    const std::function<void(const cl::CommandQueue&, cl::Event*)>& enqueue) const {
  const auto enqueue_and_flush = [&](cl::Event* event) {
    enqueue(queue(span.track), event);
    queue(span.track).flush();
  };
  cl::Event started;
  submit(name, span, enqueue_and_flush, &started);
  return started;
}

cl::Event Device::start_write(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes,
                              const void* data, const std::vector<cl::Event>& after) const {
  return start_transfer("clEnqueueWriteBuffer", transfer("write", bytes, Track::write_queue),
                        [&](const cl::CommandQueue& on, cl::Event* event) {
                          on.enqueueWriteBuffer(buffer, CL_FALSE, offset, bytes, data, &after, event);
                        });
}

cl::Event Device::start_read(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, void* data,
                             const std::vector<cl::Event>& after, Track track) const {
  return start_transfer("clEnqueueReadBuffer", transfer("read", bytes, track),
                        [&](const cl::CommandQueue& on, cl::Event* event) {
                          on.enqueueReadBuffer(buffer, CL_FALSE, offset, bytes, data, &after, event);
                        });
}

cl::Event Device::mark() const {
  cl::Event marker;
  call("clEnqueueMarkerWithWaitList", [&] { queue_.enqueueMarkerWithWaitList(nullptr, &marker); });
  flush();
  return marker;
}

void Device::flush() const {
  call("clFlush", [&] { queue_.flush(); });
}

void Device::wait() const {
  await([&] { call("clFinish", [&] { drain(queue_); }); });
  heartbeat_->set_compiling(false);
  unwritten_.clear();
}

void Device::wait(const cl::Event& event) const {
  await([&] { call("clWaitForEvents", [&] { event.wait(); }); });
}

}  // namespace polyglow
