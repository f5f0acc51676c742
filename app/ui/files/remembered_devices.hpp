#pragma once

#include "app/io/user/settings_file.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// Describes the devices in use so that a later run can find them. `workers` has each worker's device index.
std::vector<Settings::Device> remember_devices(std::span<const std::size_t> workers,
                                               std::span<const DeviceInfo> devices);

struct RecalledDevices {
  /// It has a device index for each worker.
  std::vector<std::size_t> workers;
  std::vector<std::string> missing;  ///< The names of the devices that the machine no longer has.
};

/// Finds remembered devices among the present ones: by UUID, then by PCI address, and by name only if they
/// have neither.
RecalledDevices recall_devices(std::span<const Settings::Device> remembered,
                               std::span<const DeviceInfo> devices);

}  // namespace polyglow
