// What the window remembers between runs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace polyglow {

struct Settings {
  /// A device is identified by these properties, since its index changes with the drivers.
  struct Device {
    std::string name;
    std::string platform;
    std::string uuid;
    std::string pci_address;
    std::size_t workers = 1;

    bool operator==(const Device&) const = default;
  };

  std::vector<Device> devices{};  ///< If it is empty, the default devices are used.
  std::vector<std::string> recent{};
  int window_width = 0;  ///< If it is 0, the size is chosen for the screen.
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

/// Reads and writes settings.json in the user's folder for configuration. Any problem with the file is only a
/// warning.
class SettingsFile {
 public:
  /// A damaged file is renamed, and one of a later version is left alone.
  SettingsFile();

  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// Writes the settings, if they have changed.
  void save(const Settings& settings);
  /// Returns the warning since the last call, or an empty string.
  std::string take_warning();

 private:
  std::filesystem::path path_;
  Settings settings_;
  std::string warning_;
};

}  // namespace polyglow
