#include "app/cli/output/notes.hpp"

#include <fmt/ranges.h>
#include "app/cli/output/console.hpp"

namespace polyglow {

void print_notes(const std::string& name, const std::vector<std::string>& notes) {
  for (const std::string& note : notes) print_status("note: {}: {}\n", name, note);
}

void print_file_note(const std::string& path, const std::string& phrase) {
  if (!phrase.empty()) print_status("note: {} has {}\n", path, phrase);
}

void print_losses(const std::string& path, const std::vector<std::string>& losses) {
  if (!losses.empty()) print_status("note: {} drops {}\n", path, fmt::join(losses, "; "));
}

}  // namespace polyglow
