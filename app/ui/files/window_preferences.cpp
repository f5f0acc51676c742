#include "app/ui/files/window_preferences.hpp"

#include <algorithm>
#include <utility>

#include "app/ui/files/remembered_devices.hpp"

namespace polyglow {

void WindowPreferences::add_recent(const std::filesystem::path& path) {
  constexpr std::size_t most_recent_files = 6;
  std::error_code unknown;
  const std::string name = std::filesystem::canonical(path, unknown).string();
  if (unknown) return;
  std::vector<std::string>& recent = values_.recent;
  std::erase(recent, name);
  recent.insert(recent.begin(), name);
  recent.resize(std::min(recent.size(), most_recent_files));
}

void WindowPreferences::remember_size(const Window& window) {
  if (window.full_screen() || window.size().y <= 0) return;
  values_.window_width = window.size().x;
  values_.window_height = window.size().y;
}

void WindowPreferences::save(Choices& choices, const std::vector<std::size_t>& workers) {
  values_.legend = choices.legend;
  if (choices.applied_devices == workers)
    values_.devices = remember_devices(*std::exchange(choices.applied_devices, {}), devices_);
  if (file_ == nullptr) return;
  file_->save(values_);
  if (const std::string error = file_->take_warning(); !error.empty()) messages_.warn(error);
}

}  // namespace polyglow
