#include "app/io/formats/table/table_rows.hpp"

#include "app/io/formats/sliced_reading.hpp"
#include "app/io/text/fields.hpp"

namespace polyglow {
namespace {

/// The layout is found from the first `head_rows` rows, which must lie within this many lines and bytes.
constexpr std::size_t head_lines = 10000;
constexpr std::size_t head_bytes = std::size_t{4} << 20U;
constexpr std::size_t head_rows = 20;

/// A row with line breaks may be this long before its quote is taken to be left open.
constexpr std::size_t longest_open_row = 65536;

/// What one range of a table's bytes holds.
struct TableRange {
  std::size_t offset = 0;
  std::size_t lines = 0;
  std::size_t rows = 0;
  bool ends_cleanly = true;  ///< If it does not, the counts of the later ranges may be wrong.
};

TableRange count_range(const std::filesystem::path& path, const TableLayout& layout, std::size_t offset,
                       std::size_t end) {
  std::optional<TableRows> rows;
  try {
    rows.emplace(path, layout, TableEntry{offset}, nullptr);
    const bool ends_cleanly = rows->skip_to(SIZE_MAX, end) == TableRows::Found::end;
    return {offset, rows->lines(), rows->rows(), ends_cleanly};
  } catch (const InputError&) {
    // The last rank meets this error again when it reads its rows, unless an earlier row has one.
    return {offset, 0, rows ? rows->rows() : 0, false};
  }
}

/// The ranks share the bytes after the head equally, and the root's range starts with the head.
TableRange count_own_range(const std::filesystem::path& path, const TableLayout& layout,
                           Communicator::Place place) {
  TextLines text(path);
  const auto size = text.seekable_size();
  if (!size) return {.ends_cleanly = false};
  read_head(text);
  const std::size_t start = text.position();
  const auto boundary = [&](std::size_t rank) {
    return rank == 0 ? 0 : start + (*size - start) * rank / place.size;
  };
  return count_range(path, layout, boundary(place.rank), boundary(place.rank + 1));
}

}  // namespace

std::vector<Line> read_head(TextLines& text) {
  std::vector<Line> lines;
  for (std::size_t rows = 0, bytes = 0;
       rows < head_rows && lines.size() < head_lines && bytes < head_bytes;) {
    const auto line = text.next();
    if (!line) break;
    if (is_blank(*line)) continue;
    lines.push_back({text.number(), std::string(*line)});
    rows += looks_like_row(*line) ? 1U : 0U;
    bytes += line->size();
  }
  return lines;
}

TableRows::TableRows(const std::filesystem::path& path, const TableLayout& layout, TableEntry entry,
                     const std::function<void(double)>& on_progress)
    : layout_(layout), text_(path, on_progress), next_in_head_(layout.first_row), rows_(entry.rows_before) {
  if (entry.offset == 0) {
    head_ = read_head(text_);
  } else {
    text_.seek(entry.offset, entry.lines_before);
  }
}

std::optional<std::string_view> TableRows::next_line(std::size_t end, std::size_t& number) {
  if (next_in_head_ < head_.size()) {
    number = head_[next_in_head_].number;
    return head_[next_in_head_++].text;
  }
  if (end != SIZE_MAX && text_.position() >= end) return std::nullopt;
  const auto line = text_.next();
  if (line) number = text_.number();
  return line;
}

TableRows::Found TableRows::next(std::size_t end) {
  do {
    const auto line = next_line(end, line_);
    if (!line) return Found::end;
    found_ = *line;
  } while (is_blank(found_) || found_ == layout_.header);
  if (is_comment(found_)) return Found::comment;
  quoted_cells_.clear();
  // A cell in quotes may hold a line break.
  while (found_.find('"') != std::string_view::npos &&
         !split_fields(found_, layout_.separator, quoted_cells_)) {
    if (found_.size() > longest_open_row) return Found::open_quote;
    joined_ = std::string(found_);
    std::size_t number = 0;
    const auto more = next_line(end, number);
    if (!more) return Found::open_quote;
    found_ = joined_.append(" ").append(*more);
  }
  ++rows_;
  return Found::row;
}

void TableRows::split(std::vector<std::string_view>& cells) const {
  cells = quoted_cells_;
  if (cells.empty()) split_fields(found_, layout_.separator, cells);
}

TableRows::Found TableRows::skip_to(std::size_t rows, std::size_t end) {
  Found found = Found::row;
  while (rows_ < rows && (found == Found::row || found == Found::comment)) found = next(end);
  return found;
}

TableSurvey survey_table(const std::filesystem::path& path, const TableLayout& layout, Communicator& ranks) {
  std::vector<TableRange> ranges = ranks.gather(
      std::vector{read_together(ranks, [&] { return count_own_range(path, layout, ranks.place()); })});
  if (!std::ranges::all_of(ranges, &TableRange::ends_cleanly)) {
    ranges = {ranks.roots(read_together(
        ranks, [&] { return ranks.is_root() ? count_range(path, layout, 0, SIZE_MAX) : TableRange(); }))};
  }
  TableSurvey survey;
  for (const TableRange& range : ranges) survey.rows += range.rows;
  const std::size_t first = Slice(survey.rows, ranks).own().first;
  TableEntry entry;
  for (const TableRange& range : ranges) {
    entry.offset = range.offset;
    if (entry.rows_before < first) survey.entry = entry;
    entry.lines_before += range.lines;
    entry.rows_before += range.rows;
  }
  return survey;
}

}  // namespace polyglow
