// An OpenCL layer that makes calls fail. It does nothing until it has a rule, from FAULT_LAYER or from
// set_fault():
//
//   CALL THREAD NTH EFFECT
//
//   CALL    an OpenCL function, or a kernel
//   THREAD  1 for the first thread to make that call, and so on; 0 for all
//   NTH     that thread's Nth such call; with a + after it, all later ones too
//   EFFECT  an error code; with a ! after it, the thread's next call of any kind hangs
//           hang: until the next rule is set, or for ever
//           crash
//           skip: a kernel's launch succeeds, but the kernel does not run
//           feign1 or feign2: a kernel does not run, but its launch is counted once or twice as if it had
#include <array>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <sstream>
#include <utility>

#include "tests/helpers/layer.hpp"

namespace layers {
namespace {

struct Rule {
  std::string call;
  int thread = 0;
  std::string nth;
  std::string effect;
};

/// One thread's calls since the current rule was set.
struct ThreadCalls {
  int rule = 0;    ///< The serial number of the rule.
  int number = 0;  ///< The thread's number, as THREAD counts it.
  int calls = 0;
  bool hangs_next = false;
};

class FaultInjector {
 public:
  FaultInjector() { set(variable("FAULT_LAYER")); }

  int set(const std::string& text) {
    const std::scoped_lock lock(mutex_);
    rule_ = {};
    std::istringstream(text) >> rule_.call >> rule_.thread >> rule_.nth >> rule_.effect;
    ++rules_;
    threads_ = 0;
    changed_.notify_all();
    return std::exchange(faults_, 0);
  }

  /// Returns an error code, an effect on a kernel, or nothing if the call should be made.
  std::string decide(std::string_view call, std::string_view kernel) {
    thread_local ThreadCalls history;
    std::unique_lock lock(mutex_);
    if (history.rule != rules_) history = {rules_};
    std::string effect = history.hangs_next ? "hang" : effect_on(history, call, kernel);
    if (effect.empty()) return {};
    ++faults_;
    history.hangs_next = effect.ends_with('!');
    if (effect == "crash") crash();
    if (effect != "hang") return effect;
    std::cerr << "(hanging)\n";
    changed_.wait(lock, [&] { return rules_ != history.rule; });
    return {};
  }

 private:
  std::string effect_on(ThreadCalls& history, std::string_view call, std::string_view kernel) {
    if (rule_.call.empty() || (rule_.call != call && rule_.call != kernel)) return {};
    if (history.number == 0) history.number = ++threads_;
    const int late = ++history.calls - std::stoi(rule_.nth);
    const bool due = late == 0 || (late > 0 && rule_.nth.ends_with('+'));
    return due && (rule_.thread == 0 || rule_.thread == history.number) ? rule_.effect : "";
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  Rule rule_;
  int rules_ = 0;
  int threads_ = 0;
  int faults_ = 0;
};

/// The injector is never destroyed, because a hanging thread may still use it while the process exits.
FaultInjector& injector() {
  static FaultInjector& instance = *new FaultInjector;
  return instance;
}

template <auto Entry>
struct Hook;

template <typename Result, typename... Arguments, Result (*cl_icd_dispatch::*Entry)(Arguments...)>
struct Hook<Entry> {
  static inline std::string_view name;

  static Result call(Arguments... arguments) {
    const std::string effect = injector().decide(name, {});
    if (effect.empty()) return (next().*Entry)(arguments...);
    if constexpr (std::is_same_v<Result, cl_int>) {
      // A device that has failed is no longer writing to the host's memory.
      if (name == "clFinish" || name == "clWaitForEvents") (next().*Entry)(arguments...);
      return std::stoi(effect);
    } else {
      if (cl_int* error = std::get<sizeof...(Arguments) - 1>(std::tuple(arguments...)))
        *error = std::stoi(effect);
      return nullptr;
    }
  }
};

template <auto Entry>
void hook(cl_icd_dispatch& table, std::string_view name) {
  Hook<Entry>::name = name;
  table.*Entry = Hook<Entry>::call;
}

/// Where a kernel counts its launches. These are its last two arguments, which are set just before the
/// launch.
struct LaunchCount {
  cl_mem counts = nullptr;
  cl_uint slot = 0;
};

LaunchCount& last_launch_count() {
  thread_local LaunchCount last;
  return last;
}

cl_int set_argument(cl_kernel kernel, cl_uint index, std::size_t size, const void* value) {
  LaunchCount& last = last_launch_count();
  if (value != nullptr && size == sizeof(void*)) std::memcpy(static_cast<void*>(&last.counts), value, size);
  if (value != nullptr && size == sizeof last.slot) std::memcpy(&last.slot, value, size);
  return Hook<&cl_icd_dispatch::clSetKernelArg>::call(kernel, index, size, value);
}

void count_launch(cl_command_queue queue, cl_uint times) {
  const auto [counts, slot] = last_launch_count();
  cl_uint count = 0;
  next().clEnqueueReadBuffer(queue, counts, CL_TRUE, slot * sizeof count, sizeof count, &count, 0, nullptr,
                             nullptr);
  count += times;
  next().clEnqueueWriteBuffer(queue, counts, CL_TRUE, slot * sizeof count, sizeof count, &count, 0, nullptr,
                              nullptr);
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* after,
              cl_event* event) {
  std::array<char, 128> name{};
  next().clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, name.size(), name.data(), nullptr);
  const std::string effect = injector().decide("clEnqueueNDRangeKernel", name.data());
  if (effect.starts_with("feign")) count_launch(queue, effect == "feign1" ? 1 : 2);
  if (effect == "skip" || effect.starts_with("feign"))
    return next().clEnqueueMarkerWithWaitList(queue, waits, after, event);
  if (!effect.empty()) return std::stoi(effect);
  return next().clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, after, event);
}

}  // namespace

void fill_table(cl_icd_dispatch& table) {
#define HOOK(function) hook<&cl_icd_dispatch::function>(table, #function)
  HOOK(clGetDeviceIDs);
  HOOK(clCreateContext);
  HOOK(clCreateCommandQueue);
  HOOK(clCreateProgramWithBinary);
  HOOK(clBuildProgram);
  HOOK(clCreateKernel);
  HOOK(clCreateBuffer);
  HOOK(clCreateFromGLBuffer);
  HOOK(clEnqueueAcquireGLObjects);
  HOOK(clEnqueueReleaseGLObjects);
  HOOK(clSetKernelArg);
  HOOK(clEnqueueReadBuffer);
  HOOK(clEnqueueWriteBuffer);
  HOOK(clEnqueueCopyBuffer);
  HOOK(clEnqueueFillBuffer);
  HOOK(clEnqueueMapBuffer);
  HOOK(clEnqueueMarkerWithWaitList);
  HOOK(clFlush);
  HOOK(clFinish);
  HOOK(clWaitForEvents);
  HOOK(clReleaseContext);
  table.clSetKernelArg = set_argument;
  table.clEnqueueNDRangeKernel = launch;
}

}  // namespace layers

/// Replaces the rule, and returns how many faults the previous rule caused.
extern "C" [[gnu::visibility("default")]] int set_fault(const char* rule) {
  return layers::injector().set(rule);
}
