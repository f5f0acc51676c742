#pragma once

#include "app/ui/window/interface.hpp"

namespace polyglow {

/// Shows an input's code, and asks whether to run it. Returns the answer, once a button is pressed.
std::optional<bool> draw_trust_question(Interface& ui, const std::string& input, const std::string& code,
                                        Area room);

}  // namespace polyglow
