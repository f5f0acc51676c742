#include "app/ui/files/remembered_devices.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace polyglow {
namespace {

Settings::Device identity_for(const DeviceInfo& device, std::size_t workers) {
  return {device.name, device.platform, device.uuid ? fmt::format("{:02x}", fmt::join(*device.uuid, "")) : "",
          device.pci_address, workers};
}

bool is_same_device(const Settings::Device& a, const Settings::Device& b) {
  if (a.platform != b.platform) return false;
  if (!a.uuid.empty() && !b.uuid.empty()) return a.uuid == b.uuid;
  if (!a.pci_address.empty() && !b.pci_address.empty()) return a.pci_address == b.pci_address;
  return a.name == b.name;
}

}  // namespace

std::vector<Settings::Device> remember_devices(std::span<const std::size_t> workers,
                                               std::span<const DeviceInfo> devices) {
  std::vector<Settings::Device> remembered;
  for (const DeviceInfo& device : devices) {
    if (const auto count = std::ranges::count(workers, device.index); count > 0)
      remembered.push_back(identity_for(device, static_cast<std::size_t>(count)));
  }
  return remembered;
}

RecalledDevices recall_devices(std::span<const Settings::Device> remembered,
                               std::span<const DeviceInfo> devices) {
  RecalledDevices recalled;
  for (const Settings::Device& wanted : remembered) {
    const auto found = std::ranges::find_if(devices, [&](const DeviceInfo& device) {
      return is_same_device(wanted, identity_for(device, 1)) &&
             std::ranges::count(recalled.workers, device.index) == 0;
    });
    if (found == devices.end()) {
      recalled.missing.push_back(wanted.name);
    } else {
      recalled.workers.insert(recalled.workers.end(), wanted.workers, found->index);
    }
  }
  return recalled;
}

}  // namespace polyglow
