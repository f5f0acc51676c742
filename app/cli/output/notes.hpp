// Notes about the files that a command reads and writes. All go to standard error.
#pragma once

#include <string>
#include <vector>

namespace polyglow {

/// Prints what was assumed about the input of that name.
void print_notes(const std::string& name, const std::vector<std::string>& notes);
/// Prints that the file has what the phrase describes, unless the phrase is empty.
void print_file_note(const std::string& path, const std::string& phrase);
/// Prints what the file's format could not hold, if there is anything.
void print_losses(const std::string& path, const std::vector<std::string>& losses);

}  // namespace polyglow
