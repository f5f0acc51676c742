#pragma once

#include <filesystem>
#include <span>

#include "app/io/user/settings_file.hpp"
#include "app/ui/commands/choices.hpp"
#include "app/ui/window/messages.hpp"
#include "app/ui/window/window.hpp"
#include "compute/device/device_list.hpp"

namespace polyglow {

/// What the window remembers from one start of the program to the next. Only the main thread calls it. The
/// settings file, the devices and the messages outlive it.
class WindowPreferences {
 public:
  /// If `file` is null, it starts from the defaults and saves nothing.
  WindowPreferences(SettingsFile* file, std::span<const DeviceInfo> devices, Messages& messages)
      : file_(file),
        devices_(devices),
        messages_(messages),
        values_(file != nullptr ? file->settings() : Settings()) {}

  [[nodiscard]] Settings& values() { return values_; }

  /// Puts the path at the head of the list of recent files, if it exists.
  void add_recent(const std::filesystem::path& path);
  /// Notes the window's size, unless it fills the screen or has none.
  void remember_size(const Window& window);
  /// Takes the choices that persist, and writes the file if anything has changed. Devices that the user
  /// applied are remembered only once they are those of the `workers` in use.
  void save(Choices& choices, const std::vector<std::size_t>& workers);

 private:
  SettingsFile* file_;
  std::span<const DeviceInfo> devices_;
  Messages& messages_;
  Settings values_;
};

}  // namespace polyglow
