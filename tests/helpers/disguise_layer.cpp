// An OpenCL layer that passes the devices of PoCL and Rusticl off as other drivers' GPUs.
//
// PoCL's devices are numbered from 1. DISGUISE_FIRST sets another first number, to imitate a launcher that
// shows each rank different GPUs. Rusticl's device is always number 1. Device N has 1 GiB plus N bytes of
// memory. If its driver reports them, every byte of its UUID is N and its PCI bus is N.
//
// DISGUISE_LAYER  PoCL's devices                           Rusticl's device
//   twins         NVIDIA's, with UUIDs                     the first of them again
//   rocm          AMD's, with only AMD's own topology      the first again, with a UUID and a PCI address
//   tiles         Intel's, with UUIDs, all on one bus
//   on12          NVIDIA's, with UUIDs                     OpenCLOn12's, with only NVIDIA's vendor ID
//   clover        as they are                              an OpenCL 1.1 GPU that compiles nothing
//   no-compiler   as they are                              a later GPU that compiles nothing
#include <array>
#include <map>
#include <mutex>
#include <optional>

#include "tests/helpers/layer.hpp"

namespace layers {
namespace {

struct Disguise {
  std::string name;
  cl_uint vendor_id = 0;
  std::string extensions{};
  std::string platform{};  ///< If this is empty, the real name stays.
  std::string version{};   ///< If this is empty, the real version stays.
  bool compiles = true;
  bool one_bus = false;
};

bool is_pocl(cl_platform_id platform) {
  std::array<char, 256> name{};
  next().clGetPlatformInfo(platform, CL_PLATFORM_NAME, name.size(), name.data(), nullptr);
  return std::string_view(name.data()) == "Portable Computing Language";
}

cl_platform_id platform_of(cl_device_id device) {
  cl_platform_id platform = nullptr;
  next().clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(void*), static_cast<void*>(&platform), nullptr);
  return platform;
}

std::optional<Disguise> disguise_of(cl_platform_id platform) {
  constexpr cl_uint nvidia = 0x10de;
  constexpr cl_uint amd = 0x1002;
  const std::string mode = variable("DISGUISE_LAYER");
  const std::string both = "cl_khr_device_uuid cl_khr_pci_bus_info";
  if (mode == "tiles")
    return Disguise{.name = "Max 1550", .vendor_id = 0x8086, .extensions = both, .one_bus = true};
  if (mode == "twins" || (mode == "on12" && is_pocl(platform)))
    return Disguise{"Twin GPU", nvidia, "cl_khr_device_uuid"};
  if (mode == "on12") return Disguise{"Twin GPU", nvidia, "", "OpenCLOn12"};
  if (mode == "rocm" && is_pocl(platform))
    return Disguise{"gfx1030", amd, "cl_amd_device_attribute_query", "AMD Accelerated Parallel Processing"};
  if (mode == "rocm") return Disguise{"Radeon RX 6800", amd, both};
  if (is_pocl(platform)) return std::nullopt;
  if (mode == "clover") return Disguise{"Radeon RX 580", amd, "", "Clover", "OpenCL 1.1 Mesa 22.3.6", false};
  return Disguise{.name = "Radeon RX 580", .vendor_id = amd, .compiles = false};
}

cl_uchar number_of(cl_device_id device) {
  if (!is_pocl(platform_of(device))) return 1;
  static std::mutex mutex;
  static std::map<cl_device_id, std::size_t> numbers;
  const std::scoped_lock lock(mutex);
  const std::string first = variable("DISGUISE_FIRST");
  return static_cast<cl_uchar>(
      numbers.try_emplace(device, numbers.size() + (first.empty() ? 1 : std::stoul(first))).first->second);
}

cl_int get_platform_info(cl_platform_id platform, cl_platform_info name, std::size_t room, void* value,
                         std::size_t* size) {
  const std::optional<Disguise> disguise = disguise_of(platform);
  if (name == CL_PLATFORM_NAME && disguise && !disguise->platform.empty())
    return answer(disguise->platform, room, value, size);
  return next().clGetPlatformInfo(platform, name, room, value, size);
}

cl_int get_device_info(cl_device_id device, cl_device_info name, std::size_t room, void* value,
                       std::size_t* size) {
  constexpr cl_device_info amd_topology = 0x4037;
  const std::optional<Disguise> disguise = disguise_of(platform_of(device));
  if (!disguise) return next().clGetDeviceInfo(device, name, room, value, size);
  const auto reply = [&](const auto& data) { return answer(&data, sizeof data, room, value, size); };
  const auto reply_with = [&](const char* extension, const auto& data) {
    return disguise->extensions.find(extension) == std::string::npos ? CL_INVALID_VALUE : reply(data);
  };
  const cl_uchar number = number_of(device);
  std::array<cl_uchar, CL_UUID_SIZE_KHR> uuid{};
  uuid.fill(number);
  // AMD's topology has four bytes for its kind (1 is PCI Express), 17 unused bytes, the bus, the slot and the
  // function.
  std::array<cl_uchar, 24> topology{1};
  topology[21] = number;
  switch (name) {
    case CL_DEVICE_GLOBAL_MEM_SIZE:
      return reply((cl_ulong{1} << 30U) + number);
    case CL_DEVICE_TYPE:
      return reply(cl_device_type{CL_DEVICE_TYPE_GPU});
    case CL_DEVICE_NAME:
      return answer(disguise->name, room, value, size);
    case CL_DEVICE_VENDOR_ID:
      return reply(disguise->vendor_id);
    case CL_DEVICE_VERSION:
      return answer(disguise->version.empty() ? device_text(device, name) : disguise->version, room, value,
                    size);
    case CL_DEVICE_EXTENSIONS:
      return answer(device_text(device, name) + " " + disguise->extensions, room, value, size);
    case CL_DEVICE_UUID_KHR:
      return reply_with("cl_khr_device_uuid", uuid);
    case CL_DEVICE_PCI_BUS_INFO_KHR:
      return reply_with("cl_khr_pci_bus_info",
                        cl_device_pci_bus_info_khr{0, disguise->one_bus ? 1U : number, 0, 0});
    case amd_topology:
      return reply_with("cl_amd_device_attribute_query", topology);
    default:
      return next().clGetDeviceInfo(device, name, room, value, size);
  }
}

cl_int build_program(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                     void (*notify)(cl_program, void*), void* data) {
  cl_device_id device = nullptr;
  next().clGetProgramInfo(program, CL_PROGRAM_DEVICES, sizeof(void*), static_cast<void*>(&device), nullptr);
  if (const auto disguise = disguise_of(platform_of(device)); disguise && !disguise->compiles)
    return CL_BUILD_PROGRAM_FAILURE;
  return next().clBuildProgram(program, count, devices, options, notify, data);
}

}  // namespace

void fill_table(cl_icd_dispatch& table) {
  table.clGetPlatformInfo = get_platform_info;
  table.clGetDeviceInfo = get_device_info;
  table.clBuildProgram = build_program;
}

}  // namespace layers
