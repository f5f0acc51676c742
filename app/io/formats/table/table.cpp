#include "app/io/formats/table/table.hpp"

#include <fmt/format.h>

#include <cmath>
#include <sstream>
#include <utility>

#include "app/io/formats/columns/metadata_columns.hpp"
#include "app/io/formats/sliced_reading.hpp"
#include "app/io/formats/table/layout/table_layout.hpp"
#include "app/io/formats/table/table_comments.hpp"
#include "app/io/formats/table/table_rows.hpp"
#include "app/io/text/fields.hpp"
#include "compute/model/input_error.hpp"
#include "compute/model/option_name.hpp"

namespace polyglow {
namespace {

/// "1,234" could be a little over one, or over a thousand.
bool could_be_grouped(std::string_view digits, std::size_t mark) {
  const std::size_t first = digits.starts_with('-') ? 1 : 0;
  return digits.size() == mark + 4 && mark > first && mark - first <= 3 && digits[first] != '0' &&
         digits.find_first_of("eEdD") == std::string_view::npos;
}

/// Returns whether this is a label that spreadsheets give to a last row of totals.
bool is_summary(std::string_view label) {
  constexpr std::array labels{"total", "totals", "grand total", "sum", "mean", "average"};
  return !label.empty() && label.front() >= 'A' &&
         std::find(labels.begin(), labels.end(), lower_case(trimmed(label, ": "))) != labels.end();
}

/// The first decimal mark of some rows. Its sign is 0 if they have none.
struct DecimalMark {
  char sign = 0;
  std::size_t line = 0;
};

/// Converts one rank's rows to particles.
class RowReader {
 public:
  /// Empties the snapshot's lists. `mark` is the table's first, if that is known.
  RowReader(const TableLayout& layout, Loaded& loaded, bool other_fields, DecimalMark mark)
      : layout_(layout),
        columns_(layout.columns),
        loaded_(loaded),
        snapshot_(loaded.snapshot),
        metadata_(columns_),
        last_metadata_(metadata_.places().size()),
        mark_(mark) {
    snapshot_.particles.clear();
    snapshot_.softenings.clear();
    for (std::size_t column = 0; other_fields && column < columns_.width(); ++column) {
      if (!columns_.has_field(column))
        others_.emplace_back(column, &loaded.other_fields.field(columns_.label(column)));
    }
  }

  [[nodiscard]] DecimalMark mark() const { return mark_; }

  /// Reads the rows from the index `first` up to `end` or the table's end, and the comments above each.
  void read(TableRows rows, std::size_t first, std::size_t end) {
    first_ = first;
    rows.skip_to(first);
    while (rows.rows() < end) {
      const TableRows::Found found = rows.next();
      line_ = rows.line();
      if (found == TableRows::Found::end) break;
      if (found == TableRows::Found::open_quote) fail("a quote is not closed; correct the line");
      if (found == TableRows::Found::comment) {
        check_comment(rows.text());
      } else {
        rows.split(fields_);
        take_row(rows.text());
      }
    }
    if (snapshot_.particles.size() != snapshot_.slice().own().count)
      throw InputError("it changed while it was read; try again when it is complete");
  }

  /// Collective. `mark` is the first of the whole table.
  void finish(DecimalMark mark) {
    Communicator& ranks = snapshot_.ranks();
    agree_on_fields(snapshot_);
    gather_notes();
    line_ = ranks.most(line_);
    if (mark.sign == ',' && !ranks.any(mark_is_certain_) && layout_.separator != ';') {
      line_ = mark.line;
      fail(
          "its commas may be decimal marks or may group thousands; write the numbers with a point, or with "
          "no groups");
    }
    if (!layout_.preambles.empty()) {
      const auto found = std::ranges::find(layout_.preambles, snapshot_.count(), &Preamble::count);
      if (found == layout_.preambles.end()) {
        throw InputError(
            fmt::format("the count above its rows is {}, but there are {} up to line {}; copy it again, or "
                        "correct the count",
                        layout_.preambles.front().count, snapshot_.count(), line_));
      }
      snapshot_.time = found->time;
    }
    metadata_.finish(layout_.metadata, loaded_);
  }

 private:
  void take_row(std::string_view text) {
    const std::size_t width = columns_.width();
    if (fields_.size() > width && is_comment(fields_[width])) fields_.resize(width);
    while (fields_.size() > width && fields_.back().empty()) fields_.pop_back();
    if (fields_.size() != width)
      fail(fmt::format("it has {} values and the table has {} columns; correct or remove the line",
                       fields_.size(), width));
    if (is_summary(fields_.front()))
      fail(fmt::format("'{}' is a summary of the rows, and no particle; remove the line", fields_.front()));
    if (later_time_line_ > 0) {
      line_ = later_time_line_;
      fail(
          "the rows of another time start here; keep those of one, or give each time its own file and play "
          "their folder");
    }
    add_others(text);
    add_particle();
    add_metadata();
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(
        fmt::format("line {}: {}{}", line_, cause,
                    columns_.assumed()
                        ? fmt::format(", or use {} if the order is not id (if any), mass, position, velocity",
                                      option_name("columns"))
                        : ""));
  }

  void check_comment(std::string_view line) {
    const auto first = layout_.metadata.numbers.find("time");
    if (const auto time = time_in_comment(line);
        time && (first == layout_.metadata.numbers.end() || *time != first->second.value))
      later_time_line_ = line_;
    if (names_another_order(line, columns_))
      fail("it names the columns in another order than the rows above have; give each table its own file");
  }

  [[nodiscard]] std::string_view text(Field field) const { return fields_[*columns_[field]]; }

  void add_particle() {
    Particle particle{.id = id(),
                      .mass = not_negative(Field::mass),
                      .position = {number(Field::x), number(Field::y), number(Field::z)},
                      .velocity = {number(Field::vx), number(Field::vy), number(Field::vz)}};
    if (const auto type = label(Field::type)) particle.component.type = static_cast<ParticleType>(*type);
    particle.component.group = label(Field::group).value_or(0);
    if (columns_[Field::softening])
      snapshot_.softenings.push_back(text(Field::softening).empty() ? 0 : not_negative(Field::softening));
    // A compressed file's size says little about the count of particles, so memory is checked as the list
    // grows.
    if (snapshot_.particles.size() == snapshot_.particles.capacity())
      check_particle_count(snapshot_.particles.size());
    if (snapshot_.particles.size() == max_particles) fail("there are too many particles; use a part of them");
    snapshot_.particles.push_back(particle);
  }

  void add_others(std::string_view text) {
    const std::size_t row = snapshot_.particles.size();
    for (const auto& [column, field] : others_) {
      const std::string_view cell = fields_[column];
      bool wrapped = false;
      const auto whole = parse_id(cell, wrapped);
      whole && !wrapped ? field->set(row, *whole) : field->set(row, parse_number(cell).value_or(NAN));
      field->texts.resize(row);
      field->texts.push_back(field_text(text, cell));
    }
  }

  void add_metadata() {
    for (std::size_t index = 0; index < last_metadata_.size(); ++index) {
      auto& [last_text, value] = last_metadata_[index];
      if (const std::string_view cell = fields_[metadata_.places()[index]]; cell != last_text) {
        last_text = cell;
        value = parse_number(cell).value_or(NAN);
      }
      metadata_.take(index, value);
    }
  }

  double number(Field field) {
    if (!columns_[field]) return 0;
    const std::string_view digits = text(field);
    const auto value = parse_number(digits);
    if (!value || !std::isfinite(*value))
      fail(fmt::format("{} is '{}', which is not a finite number; correct it", name_of(field),
                       printable(digits)));
    const auto mark = static_cast<std::size_t>(
        std::find_if(digits.begin(), digits.end(), [](char c) { return c == '.' || c == ','; }) -
        digits.begin());
    if (mark == digits.size()) return *value;
    if (mark_.sign == 0) mark_ = {digits[mark], line_};
    // One of the two marks would be grouping thousands, and nothing says which.
    if (digits[mark] != mark_.sign) {
      fail(
          fmt::format("{} is '{}', but the decimal mark on line {} is '{}'; use one, and do not group digits",
                      name_of(field), printable(digits), mark_.line, mark_.sign));
    }
    mark_is_certain_ = mark_is_certain_ || !could_be_grouped(digits, mark);
    return *value;
  }

  double not_negative(Field field) {
    const double value = number(field);
    if (value < 0)
      fail(fmt::format("the {} {} is negative; correct or remove the line{}", name_of(field), value,
                       field == Field::softening ? ", or rename its column if it is no softening" : ""));
    return value;
  }

  std::int64_t id() {
    const auto place = static_cast<std::int64_t>(first_ + snapshot_.particles.size());
    if (!columns_[Field::id]) return place;
    const std::string_view digits = text(Field::id);
    if (const auto exact = parse_id(digits, snapshot_.unsigned_ids)) return *exact;
    const auto value = parse_number(digits);
    if (!columns_.assumed() && (!value || std::isnan(*value))) {
      note(Field::id, "its place in the table, from 0");
      return place;
    }
    if (!value || number(Field::id) != std::trunc(*value) || std::abs(*value) > 0x1p53)
      fail(fmt::format("id is '{}'; make it a whole number of 64 bits", printable(digits)));
    return static_cast<std::int64_t>(*value);
  }

  std::optional<std::uint8_t> label(Field field) {
    if (!columns_[field]) return std::nullopt;
    if (const auto value = category(parse_number(text(field)).value_or(-1), field)) return value;
    if (const auto type = field == Field::type ? type_named(lower_case(text(field))) : std::nullopt)
      return static_cast<std::uint8_t>(*type);
    note(field, field == Field::type ? "a star" : "group 0");
    return std::nullopt;
  }

  /// Notes that a value was replaced, but only the first time for each field.
  void note(Field field, std::string_view substitute) {
    if (std::exchange(noted_.at(static_cast<std::size_t>(field)), true)) return;
    notes_ +=
        fmt::format("{:c}line {}: {} is '{}'; each such is taken as {}\n", 'a' + static_cast<int>(field),
                    line_, name_of(field), printable(text(field)), substitute);
  }

  /// Collective. Keeps the first note of the whole table for each field.
  void gather_notes() {
    std::string fields;
    for (const std::string& notes : snapshot_.ranks().gather_texts(notes_)) {
      std::istringstream lines(notes);
      for (std::string line; std::getline(lines, line); fields += line.front()) {
        if (fields.find(line.front()) == std::string::npos) loaded_.notes.push_back(line.substr(1));
      }
    }
  }

  const TableLayout& layout_;
  const Columns& columns_;
  Loaded& loaded_;
  Snapshot& snapshot_;
  MetadataColumns metadata_;
  /// The last value of a metadata column. These seldom change, and comparing their text is quicker than
  /// parsing it.
  struct Cell {
    std::string text;
    double value = NAN;
  };
  std::vector<Cell> last_metadata_;
  std::vector<std::pair<std::size_t, OtherField*>> others_;  ///< The other fields, with their columns.
  std::size_t later_time_line_ = 0;
  std::size_t line_ = 0;
  std::size_t first_ = 0;  ///< The index of this rank's first row.
  std::vector<std::string_view> fields_;
  DecimalMark mark_;
  bool mark_is_certain_ = false;
  std::array<bool, field_names.size()> noted_{};
  std::string notes_;  ///< Each is a line, which starts with a letter that stands for its field.
};

}  // namespace

bool is_table(const std::filesystem::path& /*path*/, std::string_view start) {
  return looks_like_text(start);
}

Loaded read_table(const std::filesystem::path& path, const ReadOptions& options) {
  Communicator& ranks = *options.ranks;
  const TableLayout layout = read_together(ranks, [&] {
    TextLines text(path);
    return find_layout(read_head(text), options.columns);
  });
  Loaded loaded{.snapshot = {},
                .format = layout.separator == ',' || layout.separator == ';' ? "csv" : "table",
                .files = {path},
                .notes = layout.notes};
  // A process that reads alone need not know the count of rows beforehand.
  TableSurvey survey;
  Share own;
  if (ranks.place().size > 1) {
    survey = survey_table(path, layout, ranks);
    own = reserve_slice(loaded.snapshot, survey.rows, options);
  }
  std::optional<RowReader> reader;
  const auto read = [&](DecimalMark mark) {
    reader.emplace(layout, loaded, options.other_fields, mark)
        .read({path, layout, survey.entry, options.on_progress}, own.first,
              own.end() == survey.rows ? SIZE_MAX : own.end());
  };
  // What is wrong with a row can depend on a decimal mark in an earlier slice. So a later rank that finds a
  // fault, or the other mark, reads again when the first mark is known, and then gives the right message.
  bool failed = false;
  read_together(ranks, [&] {
    try {
      read({});
    } catch (const InputError&) {
      if (own.first == 0) throw;
      failed = true;
    }
  });
  const DecimalMark mark =
      ranks.reduce(reader->mark(), [](DecimalMark a, DecimalMark b) { return a.sign != 0 ? a : b; });
  read_together(ranks, [&] {
    if (failed || (reader->mark().sign != 0 && reader->mark().sign != mark.sign)) read(mark);
  });
  reader->finish(mark);
  return loaded;
}

}  // namespace polyglow
