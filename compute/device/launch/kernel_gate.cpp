#include "compute/device/launch/kernel_gate.hpp"

#include <condition_variable>
#include <list>
#include <map>
#include <mutex>

namespace polyglow {
namespace {

struct Gate {
  std::mutex mutex;
  std::condition_variable emptied;
  cl_command_queue user = nullptr;
  std::shared_ptr<const Heartbeat> users_heartbeat;
  std::size_t in_flight = 0;
};

/// The gates are global and never destroyed, since the driver's table of kernels is the whole process's, and
/// its callbacks may come as late as the process's exit.
Gate& gate_for(const std::string& name) {
  static std::mutex mutex;
  static auto& gates = *new std::map<std::string, std::list<Gate>>;
  const auto held_by_hung_worker = [](Gate& gate) {
    const std::scoped_lock lock(gate.mutex);
    return gate.in_flight > 0 && gate.users_heartbeat->abandoned();
  };
  const std::scoped_lock lock(mutex);
  std::list<Gate>& named = gates[name];
  return named.empty() || held_by_hung_worker(named.back()) ? named.emplace_back() : named.back();
}

void CL_CALLBACK leave(cl_event /*event*/, cl_int /*status*/, void* data) {
  Gate& gate = *static_cast<Gate*>(data);
  const std::scoped_lock lock(gate.mutex);
  if (--gate.in_flight == 0) gate.emptied.notify_all();
}

}  // namespace

void pass_kernel_gate(const DeviceInfo& device, const cl::CommandQueue& queue, const cl::Kernel& kernel,
                      const std::function<void(cl::Event*)>& enqueue,
                      const std::shared_ptr<Heartbeat>& heartbeat) {
  Gate& gate = gate_for(device.name + kernel.getInfo<CL_KERNEL_FUNCTION_NAME>());
  {
    std::unique_lock lock(gate.mutex);
    while (!gate.emptied.wait_for(lock, std::chrono::milliseconds(20),
                                  [&] { return gate.in_flight == 0 || gate.user == queue(); }))
      heartbeat->beat();
    gate.user = queue();
    gate.users_heartbeat = heartbeat;
    ++gate.in_flight;
  }
  cl::Event event;
  try {
    enqueue(&event);
    // Wine has no callbacks.
    if (clSetEventCallback(event(), CL_COMPLETE, leave, &gate) != CL_SUCCESS) {
      event.wait();
      leave(nullptr, CL_COMPLETE, &gate);
    }
  } catch (...) {
    leave(nullptr, CL_COMPLETE, &gate);
    throw;
  }
  queue.flush();
}

}  // namespace polyglow
