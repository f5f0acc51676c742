#include "compute/device/kernel_gate.hpp"

#include <condition_variable>
#include <map>
#include <mutex>

namespace polyglow {
namespace {

struct Gate {
  std::mutex mutex;
  std::condition_variable emptied;
  cl_command_queue user = nullptr;
  std::size_t in_flight = 0;
};

/// The driver's table is the whole process's, and its callbacks may come as late as the process's exit.
Gate& gate_for(const std::string& name) {
  static std::mutex mutex;
  static auto& gates = *new std::map<std::string, Gate>;
  const std::scoped_lock lock(mutex);
  return gates[name];
}

void CL_CALLBACK leave(cl_event /*event*/, cl_int /*status*/, void* data) {
  Gate& gate = *static_cast<Gate*>(data);
  const std::scoped_lock lock(gate.mutex);
  if (--gate.in_flight == 0) gate.emptied.notify_all();
}

}  // namespace

void pass_kernel_gate(const DeviceInfo& device, const cl::CommandQueue& queue, const cl::Kernel& kernel,
                      const std::function<void(cl::Event*)>& enqueue) {
  Gate& gate = gate_for(device.name + kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  {
    std::unique_lock lock(gate.mutex);
    gate.emptied.wait(lock, [&] { return gate.in_flight == 0 || gate.user == queue(); });
    gate.user = queue();
    ++gate.in_flight;
  }
  cl::Event event;
  try {
    enqueue(&event);
    event.setCallback(CL_COMPLETE, leave, &gate);
  } catch (...) {
    leave(nullptr, CL_COMPLETE, &gate);
    throw;
  }
  queue.flush();
}

}  // namespace polyglow
