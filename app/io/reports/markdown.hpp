#pragma once

#include <string>
#include <vector>

namespace polyglow {

using MarkdownRow = std::vector<std::string>;

/// The first row is the heading, and others may be shorter. It is aligned, so that it reads as plain text
/// too.
std::string markdown_table(std::vector<MarkdownRow> rows);

}  // namespace polyglow
