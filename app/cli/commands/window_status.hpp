#pragma once

#include <string>

#include "app/ui/window/viewer_report.hpp"

namespace polyglow {

/// Returns the JSON that --status-file holds: the window's state, and the positions of its controls.
std::string viewer_json(const ViewerReport& report);

}  // namespace polyglow
