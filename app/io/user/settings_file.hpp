// What the window remembers between runs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace polyglow {

struct Settings {
  /// A device is known by what it is, since indices change with the drivers.
  struct Device {
    std::string name;
    std::string platform;
    std::string uuid;
    std::string pci_address;
    std::size_t workers = 1;

    bool operator==(const Device&) const = default;
  };

  std::vector<Device> devices{};  ///< None for the default ones.
  std::vector<std::string> recent{};
  int window_width = 0;  ///< 0 suits the screen.
  int window_height = 0;
  double text_scale = 1;
  bool legend = true;
  bool drafts = true;
  int still_width = 3840;
  int still_height = 2160;
  int video_width = 1920;
  int video_height = 1080;
  double frames_per_second = 30;
  bool keeps_work = true;

  bool operator==(const Settings&) const = default;
};

/// settings.json in the user's folder for configuration. Nothing that is wrong with it is an error.
class SettingsFile {
 public:
  /// A damaged file is renamed, and one of a later version is left alone.
  SettingsFile();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Writes them, if they have changed.
  void save(const Settings& settings);
  /// What has gone wrong since the last call, or nothing.
  std::string take_trouble();

 private:
  std::filesystem::path path_;
  Settings settings_;
  std::string trouble_;
};

}  // namespace polyglow
