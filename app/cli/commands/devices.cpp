#include <fmt/format.h>

#include <algorithm>

#include "app/cli/commands/command_table.hpp"
#include "app/cli/output/console.hpp"
#include "app/cli/output/json.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {
namespace {

std::string devices_json(std::span<const DeviceInfo> devices) {
  Json list = Json::array();
  for (const DeviceInfo& device : devices) {
    list.push_back({{"index", device.index},
                    {"name", device.name},
                    {"platform", device.platform},
                    {"driver", device.driver},
                    {"type", name_of(device.type)},
                    {"memory_bytes", device.memory_bytes},
                    {"gl_sharing", device.gl_sharing},
                    {"fp64", device.fp64},
                    {"pci_address", device.pci_address},
                    {"unusable", device.unusable.empty() ? Json() : Json(device.unusable)}});
  }
  return dump(list);
}

}  // namespace

void devices_command(const Options& options, Cluster& cluster) {
  if (!cluster.is_root()) return;
  const std::vector<DeviceInfo> devices = list_devices();
  if (options.json) {
    print_result("{}", devices_json(devices));
    return;
  }
  const std::vector<std::size_t> defaults = default_devices(devices);
  for (const DeviceInfo& device : devices) {
    const bool chosen = std::find(defaults.begin(), defaults.end(), device.index) != defaults.end();
    print_result("{}  {}{}\n   {}, {}, {:.1f} GiB, {}\n", device.index, device.name,
                 chosen ? " (default)" : "", name_of(device.type), device.platform,
                 static_cast<double>(device.memory_bytes) / 0x1p30,
                 device.gl_sharing ? "offers GL sharing" : "no GL sharing");
    if (!device.unusable.empty()) print_result("   unusable: {}\n", device.unusable);
  }
}

}  // namespace polyglow
