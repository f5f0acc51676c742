// Formats that people have and that Polyglow does not read.
#pragma once

#include <string_view>

namespace polyglow {

/// Throws InputError with the format's name and a way to export from it, if a file starts as one of them
/// does.
void refuse_foreign_format(std::string_view start);

}  // namespace polyglow
