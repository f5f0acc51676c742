#pragma once

#include <string>
#include <string_view>

namespace polyglow {

/// Spells the references of compute/model/option_name.hpp in a message that the window is about to show.
/// A setting is named by its label in the physics panel. Any other option can only be given at the start, so
/// it is named by its flag.
std::string spell_for_window(std::string_view message);

}  // namespace polyglow
