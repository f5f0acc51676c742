#include "app/io/user/settings_file.hpp"

#include <fmt/format.h>

#include <fstream>
#include <utility>

#include "app/io/files/output_file.hpp"
#include "app/io/reports/json.hpp"
#include "platform/system.hpp"

namespace polyglow {
namespace {

namespace fs = std::filesystem;

constexpr int settings_version = 1;

fs::path settings_path() {
  return config_folder().empty() ? "" : config_folder() / "polyglow/settings.json";
}

/// Visits each setting with its key, and a number with its bounds too. Reading and writing share this list.
template <typename Visit, typename Own>
void each_setting(Own& settings, const Visit& visit) {
  visit("recent", settings.recent);
  visit("window_width", settings.window_width, 0, 16384);
  visit("window_height", settings.window_height, 0, 16384);
  visit("text_scale", settings.text_scale, 0.75, 3);
  visit("legend", settings.legend);
  visit("keeps_work", settings.keeps_work);
  visit("drafts", settings.drafts);
  visit("still_width", settings.still_width, 16, 8192);
  visit("still_height", settings.still_height, 16, 8192);
  visit("video_width", settings.video_width, 16, 8192);
  visit("video_height", settings.video_height, 16, 8192);
  visit("frames_per_second", settings.frames_per_second, 1, 240);
}

Settings settings_from(const Json& json) {
  Settings settings;
  each_setting(settings, [&]<typename Value>(const char* key, Value& value, auto... bounds) {
    if (!json.contains(key)) return;
    if constexpr (sizeof...(bounds) > 0) {
      value = static_cast<Value>(std::clamp(json[key].get<double>(), static_cast<double>(bounds)...));
    } else {
      value = json[key].get<Value>();
    }
  });
  for (const Json& device : json.value("devices", Json::array()))
    settings.devices.push_back(
        {device.at("name"), device.at("platform"), device.at("uuid"), device.at("pci_address"),
         static_cast<std::size_t>(std::clamp(device.at("workers").get<double>(), 1.0, 64.0))});
  return settings;
}

}  // namespace

SettingsFile::SettingsFile() : path_(settings_path()) {
  std::error_code error;
  if (!fs::is_regular_file(path_, error)) return;
  try {
    const Json json = Json::parse(std::ifstream(path_),
                                  [](int depth, Json::parse_event_t, const Json&) { return depth < 8; });
    if (json.at("version").get<double>() > settings_version) {
      warning_ =
          fmt::format("'{}' is from a later Polyglow, so it is neither used nor changed", path_.string());
      path_.clear();
      return;
    }
    settings_ = settings_from(json);
  } catch (const Json::exception&) {
    const std::string aside = path_.string() + ".damaged";
    fs::rename(path_, aside, error);
    warning_ = fmt::format("the settings were damaged, so the usual ones hold; they are kept in '{}'",
                           error ? path_.string() : aside);
  }
}

void SettingsFile::save(const Settings& settings) {
  if (std::exchange(settings_, settings) == settings || path_.empty()) return;
  Json json{{"version", settings_version}, {"devices", Json::array()}};
  for (const auto& [name, platform, uuid, pci_address, workers] : settings.devices)
    json["devices"].push_back({{"name", name},
                               {"platform", platform},
                               {"uuid", uuid},
                               {"pci_address", pci_address},
                               {"workers", workers}});
  each_setting(settings, [&](const char* key, const auto& value, auto...) { json[key] = value; });
  try {
    std::error_code ignored;
    fs::create_directories(path_.parent_path(), ignored);
    write_together({&path_, 1}, [&](OutputFile& file, std::size_t) { file.write(dump(json)); });
  } catch (const std::exception& error) {
    warning_ = fmt::format("the settings are not kept: {}", error.what());
    path_.clear();
  }
}

std::string SettingsFile::take_warning() {
  return std::exchange(warning_, {});
}

}  // namespace polyglow
