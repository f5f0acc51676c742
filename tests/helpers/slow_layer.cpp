// An OpenCL layer that slows the devices of PoCL's "basic" driver on purpose.
//
// SLOW_LAYER="F S" makes each of their kernels take F times as long, and S seconds more.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <array>
#include <cstring>
#include <sstream>
#include <thread>

#include "compute/device/stopwatch.hpp"

namespace {

struct Layer {
  cl_icd_dispatch next{};
  cl_icd_dispatch table{};
  double factor = 1;
  double lag = 0;
};

Layer& layer() {
  static Layer instance;
  return instance;
}

bool is_slowed(cl_command_queue queue) {
  cl_device_id device = nullptr;
  layer().next.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(void*), &device, nullptr);
  std::array<char, 256> name{};
  layer().next.clGetDeviceInfo(device, CL_DEVICE_NAME, name.size(), name.data(), nullptr);
  return std::string_view(name.data()).starts_with("basic") ||
         std::string_view(name.data()).starts_with("cpu-minimal");
}

cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const std::size_t* offset,
              const std::size_t* global, const std::size_t* local, cl_uint waits, const cl_event* after,
              cl_event* event) {
  const polyglow::Stopwatch stopwatch;
  const cl_int status = layer().next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                            waits, after, event);
  if (is_slowed(queue)) {
    layer().next.clFinish(queue);
    // A first launch includes compilation, which is left as it is.
    const double seconds = std::min(stopwatch.seconds(), 0.1);
    std::this_thread::sleep_for(std::chrono::duration<double>((layer().factor - 1) * seconds + layer().lag));
  }
  return status;
}

}  // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, std::size_t param_value_size, void* param_value,
                      std::size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  if (param_value != nullptr && param_value_size >= sizeof version)
    std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  std::memcpy(&layer().next, target_dispatch, std::min(num_entries * sizeof(void*), sizeof layer().next));
  if (const char* text = std::getenv("SLOW_LAYER")) std::istringstream(text) >> layer().factor >> layer().lag;
  layer().table.clEnqueueNDRangeKernel = launch;
  *num_entries_ret = std::min<cl_uint>(num_entries, sizeof layer().table / sizeof(void*));
  *layer_dispatch_ret = &layer().table;
  return CL_SUCCESS;
}
