#pragma once

#include <string>

namespace polyglow {

/// Returns the man page in roff. It comes from the same tables as --help.
std::string manual_page();

}  // namespace polyglow
