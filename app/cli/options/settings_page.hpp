#pragma once

#include <string>

namespace polyglow {

/// Returns the text of docs/settings.md, which describes every row of the table of settings.
std::string settings_page();

}  // namespace polyglow
