// Finds the rows among the lines of a text table, and where each rank's slice of them starts.
#pragma once

#include "app/io/formats/table/layout/table_layout.hpp"
#include "app/io/text/text_lines.hpp"

namespace polyglow {

/// Returns the first lines that are not blank, from which the layout is found.
std::vector<Line> read_head(TextLines& text);

/// A place between two rows, at which a table can be entered.
struct TableEntry {
  std::size_t offset = 0;  ///< The place is before the first line that starts at or after this byte.
  std::size_t lines_before = 0;
  std::size_t rows_before = 0;
};

/// Goes through the rows of a table, and the comments among them.
class TableRows {
 public:
  /// `on_progress` is called with the fraction of the file that lies behind.
  TableRows(const std::filesystem::path& path, const TableLayout& layout, TableEntry entry,
            const std::function<void(double)>& on_progress);

  enum class Found : std::uint8_t { row, comment, open_quote, end };
  /// Finds the next row or comment. It stops before a line that starts at or after the byte `end`, which may
  /// be given only for a file that can be entered midway.
  Found next(std::size_t end = SIZE_MAX);
  /// Passes rows until there are `rows` behind it. Returns what it found last.
  Found skip_to(std::size_t rows, std::size_t end = SIZE_MAX);

  /// The text of what was found, which stays valid until the next call.
  [[nodiscard]] std::string_view text() const { return found_; }
  /// Puts the cells of the row that was found into `cells`. They stay valid as long as its text.
  void split(std::vector<std::string_view>& cells) const;
  /// The number of the line on which that starts, or at the end that of the last line.
  [[nodiscard]] std::size_t line() const { return line_; }
  /// These count what lies behind, including what was found last.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t lines() const { return text_.number(); }

 private:
  /// Returns the next line, and sets `number` to its number.
  std::optional<std::string_view> next_line(std::size_t end, std::size_t& number);

  const TableLayout& layout_;
  TextLines text_;
  std::vector<Line> head_;
  std::size_t next_in_head_;
  std::size_t rows_;
  std::size_t line_ = 0;
  std::string_view found_;
  std::string joined_;
  std::vector<std::string_view> quoted_cells_;  ///< It is empty unless the row has a quote.
};

struct TableSurvey {
  std::size_t rows = 0;  ///< In a damaged table, only those before the damage are counted.
  TableEntry entry{};    ///< It lies before the row that precedes this rank's slice, or at the table's start.
};

/// Collective. Counts the rows, without converting their numbers. Each rank counts those in a range of the
/// bytes. The root counts all if the file cannot be entered midway, or if a cell lies across two ranges.
TableSurvey survey_table(const std::filesystem::path& path, const TableLayout& layout, Communicator& ranks);

}  // namespace polyglow
