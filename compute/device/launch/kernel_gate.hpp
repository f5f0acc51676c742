#pragma once

#include <functional>

#include "compute/device/device_list.hpp"
#include "compute/device/monitor/heartbeat.hpp"
#include "compute/device/opencl.hpp"

namespace polyglow {

/// Calls `enqueue`, which sets the launch's event, once no other queue of the process has that kernel in
/// flight on such a device. A queue whose worker was abandoned does not count.
///
/// PoCL 3 loads a kernel again for each larger grid, and miscounts the users of those copies when two queues
/// run it at once. It then aborts the process.
void pass_kernel_gate(const DeviceInfo& device, const cl::CommandQueue& queue, const cl::Kernel& kernel,
                      const std::function<void(cl::Event*)>& enqueue,
                      const std::shared_ptr<Heartbeat>& heartbeat = std::make_shared<Heartbeat>());

}  // namespace polyglow
