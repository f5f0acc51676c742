#include <fstream>
#include <initializer_list>
#include <utility>

#include "app/ui/monitor/sensors.hpp"

namespace polyglow {
namespace {

/// Returns the number in the first of those files that can be read, times `unit`.
std::optional<double> sensor_value(const std::filesystem::path& folder,
                                   std::initializer_list<const char*> files, double unit) {
  for (const char* file : files) {
    if (double value = 0; !folder.empty() && std::ifstream(folder / file) >> value) return value * unit;
  }
  return std::nullopt;
}

std::filesystem::path processor_sensors(const std::filesystem::path& root) {
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(root / "class/hwmon", absent)) {
    std::string driver;
    std::ifstream(entry.path() / "name") >> driver;
    if (driver == "coretemp" || driver == "k10temp" || driver == "cpu_thermal") return entry.path();
  }
  return {};
}

}  // namespace

SystemSensors::SystemSensors(const DeviceInfo& device, const std::filesystem::path& root) {
  if (device.type == DeviceType::cpu) {
    folder_ = processor_sensors(root);
    clock_file_ = root / "devices/system/cpu/cpu0/cpufreq/scaling_cur_freq";
    clock_unit_ = 1e-3;
    return;
  }
  if (device.pci_address.empty()) return;
  const std::filesystem::path card = root / "bus/pci/devices" / device.pci_address;
  std::error_code absent;
  for (const auto& entry : std::filesystem::directory_iterator(card / "hwmon", absent)) folder_ = entry;
  // Intel's xe and i915 drivers each have their own place for the clock.
  clock_file_ = card / "tile0/gt0/freq0/act_freq";
  for (const auto& entry : std::filesystem::directory_iterator(card / "drm", absent)) {
    if (std::filesystem::exists(entry.path() / "gt_act_freq_mhz", absent))
      clock_file_ = entry.path() / "gt_act_freq_mhz";
  }
}

SensorReading SystemSensors::read(double seconds) {
  SensorReading reading{sensor_value(folder_, {"temp1_input", "temp2_input"}, 1e-3),
                        sensor_value(folder_, {"freq1_input"}, 1e-6),
                        sensor_value(folder_, {"freq2_input"}, 1e-6),
                        sensor_value(folder_, {"power1_average", "power1_input"}, 1e-6)};
  if (double clock = 0; !reading.core_megahertz && std::ifstream(clock_file_) >> clock)
    reading.core_megahertz = clock * clock_unit_;
  const std::optional<double> joules = sensor_value(folder_, {"energy1_input", "energy2_input"}, 1e-6);
  if (!reading.watts && last_joules_ && joules >= last_joules_ && seconds > last_seconds_)
    reading.watts = (*joules - *last_joules_) / (seconds - last_seconds_);
  last_joules_ = joules;
  last_seconds_ = seconds;
  return reading;
}

}  // namespace polyglow
