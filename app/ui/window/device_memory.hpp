#pragma once

#include "app/io/user/settings_file.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// `workers` has a device's index for each worker.
std::vector<Settings::Device> remember_devices(std::span<const std::size_t> workers,
                                               std::span<const DeviceInfo> devices);

struct Recalled {
  std::vector<std::size_t> workers;
  std::vector<std::string> missing;  ///< The names of those that the machine no longer has.
};

/// Goes by UUID, then by PCI address, and only with neither by name.
Recalled recall_devices(std::span<const Settings::Device> remembered, std::span<const DeviceInfo> devices);

}  // namespace polyglow
