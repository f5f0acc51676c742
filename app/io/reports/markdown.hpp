#pragma once

#include <string>
#include <vector>

namespace polyglow {

using MarkdownRow = std::vector<std::string>;

/// Returns a Markdown table. The first row is the heading, and the others may be shorter. The columns are
/// aligned, so that it reads as plain text too.
std::string markdown_table(std::vector<MarkdownRow> rows);

}  // namespace polyglow
