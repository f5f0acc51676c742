#pragma once

#include <fmt/format.h>

#include <cstdio>

namespace polyglow {

/// Prints to standard error. A closed terminal or a full disk there must not keep a run from saving its work,
/// so unlike fmt::print it does not throw.
template <typename... Values>
void print_message(fmt::format_string<Values...> form, Values&&... values) {
  const std::string text = fmt::format(form, std::forward<Values>(values)...);
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace polyglow
