// All that the command line prints goes through here, so that references to options are spelt as flags.
#pragma once

#include <fmt/format.h>

#include "compute/model/option_name.hpp"
#include "platform/console.hpp"

namespace polyglow {

/// Prints a command's result to standard output.
template <typename... Values>
void print_result(fmt::format_string<Values...> format, Values&&... values) {
  fmt::print("{}", spell_as_flags(fmt::format(format, std::forward<Values>(values)...)));
}

/// Prints a note, a warning or progress to standard error.
template <typename... Values>
void print_status(fmt::format_string<Values...> format, Values&&... values) {
  print_message("{}", spell_as_flags(fmt::format(format, std::forward<Values>(values)...)));
}

}  // namespace polyglow
