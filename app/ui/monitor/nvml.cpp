#include <fmt/ranges.h>

#include "app/ui/monitor/sensors.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

/// Calls a function of NVML, and returns whether it exists and succeeded.
template <typename... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  const auto function = reinterpret_cast<int (*)(Arguments...)>(library_function(nvml_library(), name));
  return function != nullptr && function(arguments...) == 0;
}

template <typename... Arguments>
std::optional<double> nvml_value(const char* name, Arguments... arguments) {
  unsigned value = 0;
  return call_nvml(name, arguments..., &value) ? std::optional<double>(value) : std::nullopt;
}

void* nvml_handle(const DeviceInfo& device) {
  void* handle = nullptr;
  if (!device.pci_address.empty() &&
      call_nvml("nvmlDeviceGetHandleByPciBusId_v2", device.pci_address.c_str(), &handle))
    return handle;
  if (!device.uuid) return nullptr;
  std::string uuid = fmt::format("GPU-{:02x}", fmt::join(*device.uuid, ""));
  for (const std::size_t place : {24U, 20U, 16U, 12U}) uuid.insert(place, "-");
  return call_nvml("nvmlDeviceGetHandleByUUID", uuid.c_str(), &handle) ? handle : nullptr;
}

}  // namespace

SensorReading read_nvml(const DeviceInfo& device) {
  constexpr std::uint32_t nvidia_vendor = 0x10de;
  constexpr int gpu_sensor = 0;
  constexpr int core_clock = 1;
  constexpr int memory_clock = 2;
  if (device.vendor_id != nvidia_vendor) return {};
  static const bool started = call_nvml("nvmlInit_v2");
  void* handle = started ? nvml_handle(device) : nullptr;
  if (handle == nullptr) return {};
  SensorReading reading{nvml_value("nvmlDeviceGetTemperature", handle, gpu_sensor),
                        nvml_value("nvmlDeviceGetClockInfo", handle, core_clock),
                        nvml_value("nvmlDeviceGetClockInfo", handle, memory_clock)};
  if (const auto milliwatts = nvml_value("nvmlDeviceGetPowerUsage", handle))
    reading.watts = *milliwatts / 1000;
  return reading;
}

}  // namespace polyglow
