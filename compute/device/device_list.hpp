#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace polyglow {

enum class DeviceType : std::uint8_t { gpu, accelerator, cpu };
std::string_view name_of(DeviceType type);

struct DeviceInfo {
  std::size_t index = 0;
  void* handle = nullptr;  ///< The cl_device_id.
  std::string name;
  std::string platform;
  std::string driver;
  DeviceType type = DeviceType::cpu;
  std::uint64_t memory_bytes = 0;
  std::uint64_t max_allocation_bytes = 0;
  bool gl_sharing = false;  ///< As advertised. Only a worker's round trip proves it.
  bool host_memory = false;
  bool fp64 = false;
  bool hardware_fma = false;
  bool inline_ptx = false;
  bool wide_vectors =
      false;  ///< A CPU that gives each item its vector unit. llvmpipe gives each a lane, like a GPU.
  std::optional<std::array<std::uint8_t, 16>> uuid;
  std::string pci_address;  ///< As in "0000:01:00.0", or empty.
  double nominal_rate = 0;  ///< Interactions a second, guessed from the device's size and clock.
};

/// Every usable device of every platform, GPUs first and larger ones first.
/// Call it before making any GL context. Throws if there is no device.
std::vector<DeviceInfo> list_devices();

/// The indices of every GPU, once even if two drivers offer it; else that of the best other device.
std::vector<std::size_t> default_devices(std::span<const DeviceInfo> devices);

}  // namespace polyglow
