// An OpenCL layer that slows the devices of PoCL's "basic" driver on purpose.
//
// SLOW_LAYER="F S" makes each of their kernels take F times as long, and S seconds more.
#include <sstream>
#include <thread>

#include "compute/device/monitor/stopwatch.hpp"
#include "tests/helpers/layer.hpp"

namespace layers {
namespace {

bool is_slowed(cl_command_queue queue) {
  cl_device_id device = nullptr;
  next().clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void*), &device, nullptr);
  const std::string name = device_text(device, CL_DEVICE_NAME);
  return name.starts_with("basic") || name.starts_with("cpu-minimal");
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* after,
              cl_event* event) {
  const polyglow::Stopwatch stopwatch;
  const cl_int status =
      next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, after, event);
  if (!is_slowed(queue)) return status;
  next().clFinish(queue);
  // The time is capped, because a kernel's first launch includes its compilation, which should not be slowed.
  const double seconds = std::min(stopwatch.seconds(), 0.1);
  double factor = 1;
  double lag = 0;
  std::istringstream(variable("SLOW_LAYER")) >> factor >> lag;
  // A slow core stays busy. A sleep would end late, in a virtual machine sometimes by milliseconds.
  const double end = stopwatch.seconds() + (factor - 1) * seconds;
  while (stopwatch.seconds() < end) std::this_thread::yield();
  std::this_thread::sleep_for(std::chrono::duration<double>(lag));
  return status;
}

}  // namespace

void fill_table(cl_icd_dispatch& table) {
  table.clEnqueueNDRangeKernel = launch;
}

}  // namespace layers
