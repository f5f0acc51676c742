// The table of physics settings. The command line, scenes, checkpoints, JSON, the physics panel, the library
// and docs/settings.md all follow from it.
#pragma once

#include <initializer_list>
#include <span>

#include "compute/settings/setting.hpp"

namespace polyglow {

/// Returns every row, in the order in which users see them. Any thread may call this.
std::span<const Setting> setting_table();

/// Returns null if no row has that key.
const Setting* find_setting(std::string_view key);

/// Returns the rows with these keys in this order, and then all the others. It is for a stored format, whose
/// order must not change when the table does.
std::vector<const Setting*> settings_starting_with(std::span<const std::string_view> keys);

}  // namespace polyglow
