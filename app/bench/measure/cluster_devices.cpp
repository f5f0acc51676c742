#include "app/bench/measure/cluster_devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/io/reports/json.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

Json describe_device(const DeviceInfo& device) {
  // Processes that are bound to different cores of one CPU do not share hardware.
  const Json place{host_name(), device.type == DeviceType::cpu ? Json(allowed_cores()) : Json()};
  return {{"place", dump(place)},
          {"name", device.name},
          {"product", device.product_name()},
          {"platform", device.platform},
          {"driver", device.driver},
          {"type", device.type},
          {"memory", device.memory_bytes},
          {"uuid", device.uuid ? Json(*device.uuid) : Json()},
          {"pci", device.pci_address}};
}

DeviceInfo device_from(const Json& json) {
  DeviceInfo device;
  json["place"].get_to(device.place);
  json["name"].get_to(device.name);
  json["product"].get_to(device.board_name);
  json["platform"].get_to(device.platform);
  json["driver"].get_to(device.driver);
  json["type"].get_to(device.type);
  json["memory"].get_to(device.memory_bytes);
  json["pci"].get_to(device.pci_address);
  if (!json["uuid"].is_null()) json["uuid"].get_to(device.uuid.emplace());
  return device;
}

}  // namespace

ClusterDevices gather_devices(std::span<const DeviceInfo> devices, std::span<const std::size_t> workers,
                              Cluster& cluster) {
  Json own{{"workers", std::vector(workers.begin(), workers.end())}};
  for (const DeviceInfo& device : devices) own["devices"].push_back(describe_device(device));
  const std::vector<std::string> ranks = cluster.gather_texts(dump(own));

  ClusterDevices all;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    const Json theirs = Json::parse(ranks[rank]);
    const auto used = theirs["workers"].get<std::vector<std::size_t>>();
    std::vector<std::size_t> places(theirs["devices"].size());
    for (std::size_t index = 0; index < places.size(); ++index) {
      if (rank > 0 && std::ranges::count(used, index) == 0) continue;
      DeviceInfo device = ranks.size() == 1 ? devices[index] : device_from(theirs["devices"][index]);
      places[index] = device.index = all.devices.size();
      all.models.push_back(fmt::format("{} {} {}", device.name, device.platform, device.driver));
      if (rank > 0) device.name += fmt::format(" (rank {})", rank);
      all.devices.push_back(std::move(device));
    }
    for (const std::size_t index : used) all.workers.push_back(places[index]);
    if (rank == 0) all.root_workers = used.size();
  }
  return all;
}

}  // namespace polyglow
