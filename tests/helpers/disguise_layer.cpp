// An OpenCL layer that passes every device off as one model of NVIDIA GPU.
//
// DISGUISE_LAYER=twins gives the Nth device that it sees a UUID of bytes N, and N bytes more than 1 GiB of
// memory. With "same", N is always 1.
#include <array>
#include <map>
#include <mutex>

#include "tests/helpers/layer.hpp"

namespace layers {
namespace {

std::size_t number_of(cl_device_id device) {
  static std::mutex mutex;
  static std::map<cl_device_id, std::size_t> numbers;
  const std::scoped_lock lock(mutex);
  return variable("DISGUISE_LAYER") == "same" ? 1
                                              : numbers.try_emplace(device, numbers.size() + 1).first->second;
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size) {
  constexpr cl_device_type gpu = CL_DEVICE_TYPE_GPU;
  std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{};
  uuid.fill(static_cast<cl_uchar>(number_of(device)));
  const cl_ulong memory = (1U << 30U) + number_of(device);
  switch (name) {
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return answer(&memory, sizeof memory, room, value, size);
    case CL_DEVICE_TYPE:
      return answer(&gpu, sizeof gpu, room, value, size);
    case CL_DEVICE_NAME:
      return answer("Twin GPU", room, value, size);
    case CL_DEVICE_VENDOR:
      return answer("NVIDIA Corporation", room, value, size);
    case CL_DEVICE_EXTENSIONS:
      return answer(device_text(device, name) + " cl_khr_device_uuid", room, value, size);
    case CL_DEVICE_UUID_KHR:
      return answer(uuid.data(), CL_UUID_SIZE_KHR, room, value, size);
    default:
      return next().clGetDeviceInfo(device, name, room, value, size);
  }
}

}  // namespace

void fill_table(cl_icd_dispatch& table) {
  table.clGetDeviceInfo = get_device_info;
}

}  // namespace layers
