#include "app/cli/input.hpp"

#include <fmt/format.h>
#include "app/cli/output/console.hpp"

namespace polyglow {

void print_notes(const std::string& name, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) print_status("note: {}: {}\n", name, note);
}

}  // namespace polyglow
