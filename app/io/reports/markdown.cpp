#include "app/io/reports/markdown.hpp"

#include <fmt/format.h>

namespace polyglow {
namespace {

/// Escapes bars and removes line breaks, so that text from a driver or a user stays in its cell.
std::string escaped(const std::string& text) {
  std::string cell;
  for (const char letter : text) {
    if (letter == '|') cell += '\\';
    cell += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return cell;
}

}  // namespace

std::string markdown_table(std::vector<MarkdownRow> rows) {
  std::vector<std::size_t> widths(rows.at(0).size());
  for (MarkdownRow& row : rows) {
    row.resize(widths.size());
    for (std::size_t column = 0; column < widths.size(); ++column) {
      row[column] = escaped(row[column]);
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  MarkdownRow& rule = *rows.emplace(rows.begin() + 1);
  for (const std::size_t width : widths) rule.emplace_back(width, '-');
  std::string table;
  for (const MarkdownRow& row : rows) {
    for (std::size_t column = 0; column < widths.size(); ++column)
      table += fmt::format("| {}{} ", row[column], std::string(widths[column] - row[column].size(), ' '));
    table += "|\n";
  }
  return table;
}

}  // namespace polyglow
