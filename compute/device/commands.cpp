// A device's commands and waits.
#include "compute/device/device.hpp"
#include "compute/device/launch/kernel_gate.hpp"

namespace polyglow {
namespace {

Span transfer(std::string_view name, std::size_t bytes, Track track = Track::queue) {
  return {.name = name, .activity = Activity::transfer, .track = track, .bytes = bytes};
}

}  // namespace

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
  // A kernel that was compiled to nothing shows at once, before others follow indices that it never wrote.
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
}

void Device::start_write(const cl::Buffer& buffer, std::size_t bytes, const void* data) const {
  if (bytes == 0) return;
  submit("clEnqueueWriteBuffer", transfer("write", bytes, Track::transfer_queue), [&](cl::Event* event) {
    transfer_queue_.enqueueWriteBuffer(buffer, CL_FALSE, 0, bytes, data, nullptr, event);
    transfer_queue_.flush();
  });
}

cl::Event Device::start_read(const cl::Buffer& buffer, std::size_t offset, std::size_t bytes, void* data,
                             const std::vector<cl::Event>& after) const {
  cl::Event read;
  if (bytes == 0) return read;
  submit(
      "clEnqueueReadBuffer", transfer("read", bytes, Track::transfer_queue),
      [&](cl::Event* event) {
        transfer_queue_.enqueueReadBuffer(buffer, CL_FALSE, offset, bytes, data, &after, event);
        transfer_queue_.flush();
      },
      &read);
  return read;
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

void Device::wait(Track queue) const {
  await([&] { call("clFinish", [&] { drain(queue == Track::queue ? queue_ : transfer_queue_); }); });
  if (queue == Track::queue) heartbeat_->set_compiling(false);
}

void Device::wait(const cl::Event& event) const {
  await([&] { call("clWaitForEvents", [&] { event.wait(); }); });
}

}  // namespace polyglow
