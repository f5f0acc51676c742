// What the tests' OpenCL layers have in common. Each is one source file, which defines fill_table().
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

namespace layers {

/// Sets the entries for the calls that the layer intercepts.
void fill_table(cl_icd_dispatch& table);

// These are hidden, because layers that are loaded together must not share them.
[[gnu::visibility("hidden")]] inline cl_icd_dispatch own_table{};
[[gnu::visibility("hidden")]] inline cl_icd_dispatch next_table{};

/// Returns the functions of the layer below, or of the driver if there is none.
[[gnu::visibility("hidden")]] inline cl_icd_dispatch& next() {
  return next_table;
}

inline std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

/// Ends the process with SIGSEGV, as a driver's call through a null pointer would.
inline void crash() {
  if (std::signal(SIGSEGV, SIG_DFL) != SIG_ERR) static_cast<void>(std::raise(SIGSEGV));
}

/// Answers a clGet...Info query whose caller has `room` bytes at `value`.
inline cl_int answer(const void* data, std::size_t bytes, std::size_t room, void* value, std::size_t* size) {
  if (value != nullptr && room < bytes) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, data, bytes);
  if (size != nullptr) *size = bytes;
  return CL_SUCCESS;
}

inline cl_int answer(const std::string& text, std::size_t room, void* value, std::size_t* size) {
  return answer(text.c_str(), text.size() + 1, room, value, size);
}

inline std::string device_text(cl_device_id device, cl_device_info name) {
  std::string text(16384, '\0');
  next().clGetDeviceInfo(device, name, text.size(), text.data(), nullptr);
  text.resize(text.find('\0'));
  return text;
}

[[gnu::visibility("hidden")]] inline cl_int start(cl_uint entries, const cl_icd_dispatch* below,
                                                  cl_uint* own_entries, const cl_icd_dispatch** own) {
  *own_entries = std::min<cl_uint>(entries, sizeof own_table / sizeof(void*));
  std::memcpy(&next(), below, *own_entries * sizeof(void*));
  fill_table(own_table);
  *own = &own_table;
  return CL_SUCCESS;
}

}  // namespace layers

// The loader finds these by name.

[[gnu::used, gnu::visibility("default")]] inline cl_int clGetLayerInfo(cl_layer_info param_name,
                                                                       std::size_t param_value_size,
                                                                       void* param_value,
                                                                       std::size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION) return CL_INVALID_VALUE;
  return layers::answer(&version, sizeof version, param_value_size, param_value, param_value_size_ret);
}

[[gnu::used, gnu::visibility("default")]] inline cl_int clInitLayer(
    cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
    const cl_icd_dispatch** layer_dispatch_ret) {
  return layers::start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}

/// Khronos's loader calls this instead of clInitLayer.
extern "C" [[gnu::used, gnu::visibility("default")]] inline cl_int
clInitLayerWithProperties(  // NOLINT(readability-identifier-naming)
    cl_uint num_entries, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
    const cl_icd_dispatch** layer_dispatch_ret, const cl_ulong* /*properties*/) {
  return layers::start(num_entries, target_dispatch, num_entries_ret, layer_dispatch_ret);
}
