#include "app/cli/input.hpp"

#include <fmt/format.h>

namespace polyglow {

void print_notes(const std::string& name, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) fmt::print(stderr, "note: {}: {}\n", name, note);
}

}  // namespace polyglow
