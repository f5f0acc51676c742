#pragma once

#include <span>
#include <string>

namespace polyglow {

struct CommandSummary {
  std::string_view name;  ///< Empty for the window.
  unsigned bit;           ///< Of CommandSet.
  std::string_view help;
};

/// The man page, in roff, from the same table as --help.
std::string manual_page(std::span<const CommandSummary> commands);

}  // namespace polyglow
