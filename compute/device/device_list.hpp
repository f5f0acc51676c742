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
  /// The driver says that it can share. Only a worker's round trip of a pattern proves it.
  bool gl_sharing = false;
  bool host_memory = false;
  bool fp64 = false;
  bool hardware_fma = false;
  bool inline_ptx = false;
  /// It is a CPU that gives each work-item a whole vector unit. llvmpipe gives each one lane, like a GPU.
  bool wide_vectors = false;
  std::optional<std::array<std::uint8_t, 16>> uuid;
  std::string pci_address;  ///< It is like "0000:01:00.0", or empty.
  double nominal_rate = 0;  ///< Pair interactions a second, guessed from the device's size and clock.
  std::string vendor{};
  std::string version{};          ///< The version of OpenCL.
  bool lists_gl_sharing = false;  ///< It lists cl_khr_gl_sharing itself, which other programs look for.
  std::uint32_t vendor_id = 0;
  /// With fewer particles than this on other workers, it is quicker for this device to hold them all and
  /// build the whole tree than to exchange parts of trees.
  std::size_t replica_limit = 0;
  std::string place{};        ///< Where it is, if it is listed beside the devices of other processes.
  std::string unusable{};     ///< Why it cannot run the kernels, or empty.
  bool wide_atomics = false;  ///< It adds 64-bit integers atomically.
  std::string board_name{};   ///< The card's name, where the driver names the device after its chip.

  /// The name under which it is sold, such as "Radeon RX 6800" for "gfx1030".
  [[nodiscard]] std::string product_name() const;
  /// Its UUID, or else its PCI address, or else an empty string. It is the same in every process of a
  /// machine.
  [[nodiscard]] std::string identity() const;
  [[nodiscard]] bool is_pocl() const { return platform == "Portable Computing Language"; }
};

/// Returns a device's name without PoCL's prefix and without trademark signs.
std::string plain_device_name(std::string_view name);

/// What one OpenCL platform offers.
struct PlatformInfo {
  std::string name;
  std::size_t devices = 0;  ///< The number that are available and have a compiler.
  bool repeated = false;    ///< An earlier platform has the same devices, so these are left out.
  std::string failure{};
};

struct Inventory {
  std::vector<PlatformInfo> platforms;
  std::vector<DeviceInfo> devices;
};

/// Lists the platforms, and the devices in the order of list_devices(). Finding none is not an error here.
Inventory take_inventory();

/// Whether both are one GPU, or both the CPU.
bool same_hardware(const DeviceInfo& a, const DeviceInfo& b);

/// Every device of every platform, GPUs first and larger ones first. A driver that is registered twice
/// counts once. Call it before making any GL context. Throws if there is no device.
std::vector<DeviceInfo> list_devices();

/// The indices of every usable GPU, each once even if two drivers offer it. With no GPU, it gives the index
/// of the best other device.
std::vector<std::size_t> default_devices(std::span<const DeviceInfo> devices);

}  // namespace polyglow
