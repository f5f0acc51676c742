#include "compute/device/device_list.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "compute/device/opencl.hpp"

namespace polyglow {
namespace {

constexpr cl_uint nvidia = 0x10de;
constexpr cl_uint intel = 0x8086;
constexpr cl_uint microsoft = 0x1414;
constexpr cl_device_info board_name_query = 0x4038;

/// A property that an extension defines, or nothing if the driver does not answer.
template <typename Value>
std::optional<Value> query(const cl::Device& device, cl_device_info name) {
  Value value{};
  if (clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) != CL_SUCCESS) return std::nullopt;
  return value;
}

std::string pci_address(const cl::Device& device) {
  const auto bus = query<cl_device_pci_bus_info_khr>(device, CL_DEVICE_PCI_BUS_INFO_KHR);
  if (!bus) return {};
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", bus->pci_domain, bus->pci_bus, bus->pci_device,
                     bus->pci_function);
}

/// AMD's own drivers give the address only through cl_amd_device_attribute_query.
std::string amd_pci_address(const cl::Device& device) {
  struct Topology {
    cl_uint type;
    std::array<cl_uchar, 17> unused;
    cl_uchar bus, slot, function;
  };
  constexpr cl_device_info topology_query = 0x4037;
  constexpr cl_uint pci_express = 1;
  const auto topology = query<Topology>(device, topology_query);
  if (!topology || topology->type != pci_express) return {};
  const std::string end =
      fmt::format(":{:02x}:{:02x}.{:x}", topology->bus, topology->slot, topology->function);
  // That query lacks the PCI domain, which Linux lists among the devices of AMD's kernel driver.
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator("/sys/bus/pci/drivers/amdgpu", absent)) {
    if (std::string address = entry.path().filename().string(); address.ends_with(end)) return address;
  }
  return "0000" + end;
}

double nominal_rate(const cl::Device& device, DeviceType type) {
  const double cycles = 1e6 * device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>() *
                        std::max(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>(), cl_uint{300});
  if (type == DeviceType::cpu) {
    return cycles * std::max(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>(), cl_uint{1}) / 7;
  }
  const cl_uint vendor = device.getInfo<CL_DEVICE_VENDOR_ID>();
  if (vendor == nvidia) return cycles * 128 / 16;
  // From gfx1010 on, ROCm counts pairs of compute units.
  const std::string name = device.getInfo<CL_DEVICE_NAME>();
  if (name.starts_with("gfx1")) return cycles * 128 / 16;
  return cycles * (vendor == intel ? 8 : 64) / 16;
}

DeviceType type_of(const cl::Device& device) {
  const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
  // Microsoft's only adapter is its software rasteriser.
  if ((type & CL_DEVICE_TYPE_CPU) != 0 || device.getInfo<CL_DEVICE_VENDOR_ID>() == microsoft)
    return DeviceType::cpu;
  return (type & CL_DEVICE_TYPE_GPU) != 0 ? DeviceType::gpu : DeviceType::accelerator;
}

DeviceInfo inspect(const cl::Platform& platform, const cl::Device& device) {
  const std::string extensions = " " + device.getInfo<CL_DEVICE_EXTENSIONS>() + " ";
  const auto has = [&](const std::string& name) {
    return extensions.find(" " + name + " ") != std::string::npos;
  };
  DeviceInfo info;
  info.handle = device();
  info.name = device.getInfo<CL_DEVICE_NAME>();
  info.platform = platform.getInfo<CL_PLATFORM_NAME>();
  info.driver = device.getInfo<CL_DRIVER_VERSION>();
  info.vendor = device.getInfo<CL_DEVICE_VENDOR>();
  info.version = device.getInfo<CL_DEVICE_VERSION>();
  info.type = type_of(device);
  info.memory_bytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
  info.max_allocation_bytes = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
  // NVIDIA's drivers share, yet some list only the event extension.
  info.lists_gl_sharing = has("cl_khr_gl_sharing");
  info.gl_sharing = info.lists_gl_sharing || has("cl_khr_gl_event");
  info.host_memory = query<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY).value_or(CL_FALSE) != CL_FALSE;
  info.fp64 = has("cl_khr_fp64");
  info.wide_atomics = has("cl_khr_int64_base_atomics");
  info.hardware_fma = (device.getInfo<CL_DEVICE_SINGLE_FP_CONFIG>() & CL_FP_FMA) != 0;
  info.wide_vectors =
      info.type == DeviceType::cpu && device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>() > 1;
  info.inline_ptx = info.platform == "NVIDIA CUDA";
  if (has("cl_khr_device_uuid")) info.uuid = query<std::array<std::uint8_t, 16>>(device, CL_DEVICE_UUID_KHR);
  if (has("cl_khr_pci_bus_info")) info.pci_address = pci_address(device);
  if (info.pci_address.empty() && has("cl_amd_device_attribute_query"))
    info.pci_address = amd_pci_address(device);
  if (has("cl_amd_device_attribute_query"))
    info.board_name =
        query<std::array<char, 256>>(device, board_name_query).value_or(std::array<char, 256>()).data();
  info.vendor_id = device.getInfo<CL_DEVICE_VENDOR_ID>();
  if (info.version.starts_with("OpenCL 1.0") || info.version.starts_with("OpenCL 1.1"))
    info.unusable =
        fmt::format("its driver, {}, has {:.10}, and Polyglow needs 1.2", info.platform, info.version);
  info.nominal_rate = nominal_rate(device, info.type);
  // These were measured on an H200 and on PoCL, where selecting a locally essential tree costs far more.
  info.replica_limit = info.type == DeviceType::cpu ? 3'000'000 : 1'600'000;
  return info;
}

bool same_identity(const DeviceInfo& a, const DeviceInfo& b) {
  // The two tiles of one card have one address. Drivers need not agree on a UUID.
  if (a.uuid && b.uuid && (a.uuid == b.uuid || a.platform == b.platform)) return a.uuid == b.uuid;
  return !a.pci_address.empty() && a.pci_address == b.pci_address;
}

/// Microsoft's OpenCLOn12 offers each GPU through Direct3D, and says nothing of it but its maker.
bool is_on_direct3d(const DeviceInfo& device) {
  return device.platform == "OpenCLOn12";
}

/// Of the drivers that offer one GPU, the one of least rank is used: its maker's own, then Mesa's, then a
/// translation to Direct3D.
int driver_rank(const DeviceInfo& device) {
  return is_on_direct3d(device) ? 2 : device.platform == "rusticl" ? 1 : 0;
}

/// Adds a platform's devices, unless the same driver has offered them before. Two GPUs of one model are told
/// apart by their UUID or PCI address.
PlatformInfo add_platform(const cl::Platform& platform, std::vector<DeviceInfo>& found) {
  PlatformInfo entry;
  const auto earlier = static_cast<std::ptrdiff_t>(found.size());
  // One broken driver must not hide the others.
  try {
    entry.name = platform.getInfo<CL_PLATFORM_NAME>();
    std::vector<cl::Device> devices;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
    for (const cl::Device& device : devices) {
      if (device.getInfo<CL_DEVICE_AVAILABLE>() == 0 || device.getInfo<CL_DEVICE_COMPILER_AVAILABLE>() == 0)
        continue;
      const DeviceInfo info = inspect(platform, device);
      ++entry.devices;
      entry.repeated = std::any_of(found.begin(), found.begin() + earlier, [&](const DeviceInfo& other) {
        return other.handle == info.handle ||
               (other.platform == info.platform && other.driver == info.driver && same_identity(other, info));
      });
      if (!entry.repeated) found.push_back(info);
    }
  } catch (const cl::Error& error) {
    if (error.err() != CL_DEVICE_NOT_FOUND) entry.failure = describe(error);
  }
  return entry;
}

}  // namespace

std::string_view name_of(DeviceType type) {
  constexpr std::array<std::string_view, 3> names{"gpu", "accelerator", "cpu"};
  return names.at(static_cast<std::size_t>(type));
}

Inventory take_inventory() {
  // Drivers start on the first query, and some cannot on two threads at once.
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  std::vector<cl::Platform> platforms;
  try {
    cl::Platform::get(&platforms);
  } catch (const cl::Error&) {
    return {};
  }
  Inventory inventory;
  std::vector<DeviceInfo>& found = inventory.devices;
  for (const cl::Platform& platform : platforms) inventory.platforms.push_back(add_platform(platform, found));
  std::stable_sort(found.begin(), found.end(), [](const DeviceInfo& a, const DeviceInfo& b) {
    return a.type != b.type ? a.type < b.type : a.nominal_rate > b.nominal_rate;
  });
  for (std::size_t index = 0; index < found.size(); ++index) found[index].index = index;
  return inventory;
}

std::string plain_device_name(std::string_view name) {
  // PoCL starts with its driver and the processor's architecture, as in "pthread-znver3-AMD Ryzen".
  if (name.starts_with("pthread-") || name.starts_with("basic-") || name.starts_with("cpu-"))
    name.remove_prefix(name.rfind('-', name.find_first_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ ")) + 1);
  std::string plain(name);
  for (const std::string_view sign : {"(R)", "(TM)", "(tm)"}) {
    for (std::size_t at = plain.find(sign); at != std::string::npos; at = plain.find(sign))
      plain.erase(at, sign.size());
  }
  return plain.substr(0, plain.find_last_not_of(' ') + 1);
}

std::string DeviceInfo::product_name() const {
  return plain_device_name(board_name.empty() ? name : board_name);
}

std::string DeviceInfo::identity() const {
  return uuid ? fmt::format("{:02x}", fmt::join(*uuid, "")) : pci_address;
}

bool same_hardware(const DeviceInfo& a, const DeviceInfo& b) {
  if (a.place != b.place) return false;
  if (a.type == DeviceType::cpu && b.type == DeviceType::cpu) return true;
  // A driver lists no GPU twice, though AMD's gives cards in different PCI domains one address.
  if (a.platform == b.platform && a.driver == b.driver && a.handle != nullptr) return a.handle == b.handle;
  return same_identity(a, b) || (is_on_direct3d(a) != is_on_direct3d(b) && a.vendor_id == b.vendor_id);
}

std::vector<DeviceInfo> list_devices() {
  const Inventory inventory = take_inventory();
  if (!inventory.devices.empty()) return inventory.devices;
  std::string trouble =
      inventory.platforms.empty() ? "no OpenCL driver is installed" : "no OpenCL driver offers a device";
  for (const PlatformInfo& platform : inventory.platforms) {
    if (!platform.failure.empty()) trouble = "an OpenCL driver is broken: " + platform.failure;
  }
  throw std::runtime_error(
      trouble +
      ". Install your GPU's driver (nvidia-opencl-icd, rocm-opencl-icd or intel-opencl-icd), or "
      "pocl-opencl-icd to use the CPU. 'polyglow doctor' says more.");
}

std::vector<std::size_t> default_devices(std::span<const DeviceInfo> devices) {
  std::vector<DeviceInfo> usable;
  std::ranges::copy_if(devices, std::back_inserter(usable),
                       [](const DeviceInfo& device) { return device.unusable.empty(); });
  // The worker for that device then reports why it cannot start.
  if (usable.empty()) return {0};
  const std::size_t best = usable.front().index;
  std::ranges::stable_sort(usable, {}, driver_rank);
  std::vector<std::size_t> chosen;
  for (const DeviceInfo& device : usable) {
    const auto repeats = [&](std::size_t other) { return same_hardware(devices[other], device); };
    if (device.type == DeviceType::gpu && std::ranges::none_of(chosen, repeats))
      chosen.push_back(device.index);
  }
  std::ranges::sort(chosen);
  return chosen.empty() ? std::vector{best} : chosen;
}

}  // namespace polyglow
