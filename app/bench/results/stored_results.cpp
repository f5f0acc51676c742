#include "app/bench/results/stored_results.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "app/bench/results/results_file.hpp"
#include "app/io/files/input_file.hpp"
#include "compute/model/input_error.hpp"
#include "embedded/references.hpp"

namespace polyglow {
namespace {

std::vector<StoredDevice> parse_devices(const Json& json) {
  const int cores = json.value(Json::json_pointer("/system/cores"), 0);
  std::vector<StoredDevice> devices;
  for (const Json& device : json.at("devices")) {
    std::string product = device.value("product", plain_device_name(device.at("name").get<std::string>()));
    if (cores > 0 && device.value("type", "") == "cpu")
      product += fmt::format(", {} core{}", cores, cores == 1 ? "" : "s");
    devices.push_back({device.at("index"), product, product,
                       fmt::format("{} {}", device.value("platform", ""), device.value("driver", "")),
                       device.value("memory_bytes", 0.0)});
  }
  for (StoredDevice& device : devices) {
    if (std::ranges::count(devices, device.product, &StoredDevice::product) > 1)
      device.label += fmt::format(" (device {})", device.index);
  }
  return devices;
}

std::vector<std::string> counted_products(const std::vector<StoredDevice>& devices) {
  std::vector<std::string> products;
  for (const StoredDevice& device : devices) {
    if (&device != &*std::ranges::find(devices, device.product, &StoredDevice::product)) continue;
    const auto count = std::ranges::count(devices, device.product, &StoredDevice::product);
    products.push_back(count > 1 ? fmt::format("{} × {}", count, device.product) : device.product);
  }
  return products;
}

/// Returns the index of the lineup that a case ran on, and adds that to the results if it is new.
std::size_t find_lineup(StoredResults& results, const Json& stored) {
  const auto indices = stored.at("devices").get<std::vector<std::size_t>>();
  const auto found = std::ranges::find(results.lineups, indices, &StoredLineup::devices);
  if (found != results.lineups.end()) return static_cast<std::size_t>(found - results.lineups.begin());
  std::vector<StoredDevice> used = results.devices;
  std::erase_if(used,
                [&](const StoredDevice& device) { return std::ranges::count(indices, device.index) == 0; });
  if (used.empty()) throw InputError("it is damaged (a case ran on a device that is not listed)");
  StoredLineup lineup{stored.at("lineup"), indices, stored.at("label"),
                      fmt::format("{}", fmt::join(counted_products(used), " + "))};
  if (lineup.alone()) lineup.label = used.front().label;
  results.lineups.push_back(std::move(lineup));
  return results.lineups.size() - 1;
}

StoredCase parse_case(const Json& stored, std::size_t lineup) {
  StoredCase result{stored.at("name"),   stored.at("unit"),         {}, lineup,
                    stored.at("status"), stored.value("reason", "")};
  for (const char* key : defining_keys) result.definition[key] = stored.at(key);
  result.screenshot = std::filesystem::path(stored.value("screenshot", "")).filename().string();
  if (!result.scored()) return result;
  result.median = stored.at("median");
  result.repeats = stored.value("repeats", std::vector<double>());
  const Json workers = stored.value("workers", Json::array());
  result.one_worked = std::count_if(workers.begin(), workers.end(),
                                    [](const Json& worker) { return worker.at("count") > 0; }) == 1;
  result.lower = stored.at("quartiles").at(0);
  result.upper = stored.at("quartiles").at(1);
  if (result.median < 1e-30 || result.median > 1e30)
    throw InputError(fmt::format("the median of {} is no rate", result.name));
  if (const Json ratio = stored.value("of_sum_alone", Json()); !ratio.is_null())
    result.of_sum_alone = ratio.get<double>();
  if (const Json ratio = stored.value("kept", Json()); !ratio.is_null()) result.kept = ratio.get<double>();
  return result;
}

std::string results_in_card(std::string_view png) {
  for (const auto& [key, text] : decode_png(png).texts) {
    if (key == "polyglow") return text;
  }
  throw InputError(
      "this picture holds no results. Editors and web sites often remove them, so use the card as Polyglow "
      "wrote it");
}

}  // namespace

const StoredCase* StoredResults::find(std::string_view name, std::size_t lineup) const {
  const auto found = std::ranges::find_if(
      cases, [&](const StoredCase& of) { return of.name == name && of.lineup == lineup; });
  return found == cases.end() ? nullptr : &*found;
}

std::vector<std::string> StoredResults::products() const {
  return counted_products(devices);
}

std::string StoredResults::hardware() const {
  return fmt::format("{}", fmt::join(products(), " + "));
}

StoredResults parse_results(const Json& json) {
  if (!json.is_object() || !json.contains("format") || json["format"] != results_format)
    throw InputError("it is not a whole results.json of 'polyglow bench', nor one of its cards");
  try {
    if (json.at("format_version").get<int>() > results_version)
      throw InputError("a later Polyglow wrote it; use that one");
    StoredResults results{json.at("version"),
                          json.at("date"),
                          json.at("quick"),
                          json.at("complete"),
                          json.value(Json::json_pointer("/system/name"), ""),
                          json.value(Json::json_pointer("/system/memory_bytes"), 0.0),
                          parse_devices(json)};
    for (const Json& stored : json.at("cases"))
      results.cases.push_back(parse_case(stored, find_lineup(results, stored)));
    // A case's card lists all the devices of its benchmark.
    std::set<std::size_t> used;
    for (const StoredLineup& lineup : results.lineups)
      used.insert(lineup.devices.begin(), lineup.devices.end());
    std::erase_if(results.devices,
                  [&](const StoredDevice& device) { return !used.empty() && !used.contains(device.index); });
    return results;
  } catch (const Json::exception& error) {
    const std::string_view what = error.what();
    throw InputError(fmt::format("it is damaged ({})", what.substr(what.find("] ") + 2)));
  }
}

StoredResults read_results(std::filesystem::path path) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) path /= "results.json";
  if (!std::filesystem::exists(path, absent))
    throw InputError(fmt::format(
        "there is no file '{}'; 'polyglow bench --output DIR' writes DIR/results.json", path.string()));
  try {
    if (std::filesystem::is_empty(path, absent)) throw InputError("it is empty");
    InputFile file(path);
    const std::string_view bytes = file.start(std::size_t{1} << 26U);
    return parse_results(Json::parse(
        is_png(bytes) ? results_in_card(bytes) : std::string(bytes),
        [](int depth, Json::parse_event_t, const Json&) { return depth < 16; }, false));
  } catch (const InputError& error) {
    throw InputError(fmt::format("'{}' cannot be compared: {}", path.string(), error.what()));
  }
}

std::vector<StoredResults> reference_results() {
  std::vector<StoredResults> references;
  for (const Json& json : Json::parse(embedded::references("reference-results.json")))
    references.push_back(parse_results(json));
  return references;
}

}  // namespace polyglow
