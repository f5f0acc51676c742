// A device's temperature, clocks and power. Every source of them is optional.
#pragma once

#include <filesystem>

#include "compute/device/device_list.hpp"

namespace polyglow {

struct SensorReading {
  std::optional<double> celsius{};
  std::optional<double> core_megahertz{};
  std::optional<double> memory_megahertz{};
  std::optional<double> watts{};

  bool operator==(const SensorReading&) const = default;
};

/// Asks NVIDIA's management library, which comes with its driver and is loaded when first needed.
SensorReading read_nvml(const DeviceInfo& device);

/// Reads the files in which Linux's drivers publish one device's sensors. Only one thread may call it.
class SystemSensors {
 public:
  explicit SystemSensors(const DeviceInfo& device, const std::filesystem::path& root = "/sys");

  /// `seconds` is the time by any steady clock. Intel's GPUs count energy, so their power needs two readings.
  SensorReading read(double seconds);

 private:
  std::filesystem::path folder_;      ///< The device's folder of hwmon, or empty.
  std::filesystem::path clock_file_;  ///< A file with the core's clock, where that folder has none.
  double clock_unit_ = 1;             ///< The megahertz in one of that file's units.
  std::optional<double> last_joules_;
  double last_seconds_ = 0;
};

}  // namespace polyglow
