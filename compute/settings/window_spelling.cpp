#include "compute/settings/window_spelling.hpp"

#include <fmt/format.h>

#include "compute/model/option_name.hpp"
#include "compute/settings/setting_table.hpp"

namespace polyglow {

std::string spell_for_window(std::string_view message) {
  return spell_options(message, [](const OptionReference& reference) {
    const Setting* setting = find_setting(reference.key);
    if (setting == nullptr) return as_flag(reference);
    return fmt::format("{}'{}{}{}'", reference.kind == OptionReference::Kind::switch_on ? "turn on " : "",
                       setting->control.label, reference.value.empty() ? "" : ": ", reference.value);
  });
}

}  // namespace polyglow
