#include "compute/settings/window_spelling.hpp"

#include "compute/model/option_name.hpp"

namespace polyglow {

std::string spell_for_window(std::string_view message) {
  return spell_as_flags(message);
}

}  // namespace polyglow
