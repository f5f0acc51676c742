#pragma once

#include <string>
#include <string_view>

namespace polyglow {

/// Spells the references of compute/model/option_name.hpp in a message that the window is about to show.
std::string spell_for_window(std::string_view message);

}  // namespace polyglow
