#include "app/io/formats/numpy/npy_header.hpp"

#include <fmt/format.h>

#include <charconv>

#include "app/io/formats/loaded.hpp"
#include "compute/model/input_error.hpp"

namespace polyglow {
namespace {

constexpr std::size_t longest_header = 65536;
constexpr std::size_t longest_row = 65536;

/// Parses the header, which is a Python literal. It accepts only the forms that NumPy writes, which have a
/// fixed depth.
class Literal {
 public:
  Literal(std::string_view text, std::size_t end) : rest_(text), end_(end) {}

  bool take(std::string_view token) {
    skip_spaces();
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }
  void expect(std::string_view token) {
    if (!take(token)) fail(fmt::format("'{}'", token));
  }
  /// Skips a comma, if there is one. Returns false if the bracket that ends the list follows, and skips that
  /// too.
  bool more(std::string_view closing) {
    take(",");
    return !take(closing);
  }

  std::string string() {
    const char quote = take("\"") ? '"' : '\'';
    if (quote == '\'' && !take("'")) fail("a name or a type in quotes; records within records are not read");
    const std::size_t length = rest_.find(quote);
    if (length == std::string_view::npos) fail("a closing quote");
    std::string text(rest_.substr(0, length));
    rest_.remove_prefix(length + 1);
    return text;
  }

  std::vector<std::size_t> shape() {
    expect("(");
    std::vector<std::size_t> sizes;
    while (more(")")) {
      const auto [end, error] =
          std::from_chars(rest_.data(), rest_.data() + rest_.size(), sizes.emplace_back());
      if (error != std::errc()) fail("a size");
      rest_.remove_prefix(static_cast<std::size_t>(end - rest_.data()));
      take("L");
    }
    return sizes;
  }

  [[noreturn]] void fail(std::string_view wanted) const {
    throw InputError(fmt::format("at byte {}, its NumPy header needs {}; save it again with numpy.save",
                                 end_ - rest_.size(), wanted));
  }

 private:
  void skip_spaces() { rest_.remove_prefix(std::min(rest_.find_first_not_of(" \n"), rest_.size())); }

  std::string_view rest_;
  std::size_t end_;
};

/// Parses a type such as "<f8".
NumberType parse_type(const std::string& text) {
  NumberType type{.kind = text.size() > 2 ? text[1] : 'O', .width = 0};
  if (type.kind != 'O') std::from_chars(&text[2], text.data() + text.size(), type.width);
  if (type.width == 0 || type.width > longest_row) {
    throw InputError(fmt::format(
        "its NumPy header has the type '{}', which is not read; save an array of numbers", printable(text)));
  }
  if (type.kind == 'U') type.width *= 4;
  type.swapped = text[0] != '=' && needs_byte_swap(text[0] == '>');
  return type;
}

/// A field with several values gives a column for each: pos0, pos1, pos2.
std::vector<RecordField> parse_fields(Literal& literal) {
  std::vector<RecordField> columns;
  while (literal.more("]")) {
    literal.expect("(");
    const std::string name = literal.string();
    literal.expect(",");
    RecordField column{"", parse_type(literal.string())};
    std::size_t values = 1;
    while (literal.more(")")) {
      for (const std::size_t size : literal.shape()) {
        check_array_width(size);
        check_array_width(values *= size);
      }
    }
    check_array_width(columns.size() + values);
    for (std::size_t i = 0; i < values; ++i) {
      column.name = values == 1 ? name : name + std::to_string(i);
      columns.push_back(column);
    }
  }
  return columns;
}

}  // namespace

StoredArray read_npy_header(InputFile& file) {
  const bool short_length = file.number<std::uint8_t>(npy_magic.size(), false, "NumPy header") == 1;
  const std::size_t start = short_length ? 10 : 12;
  const std::size_t length = short_length
                                 ? file.number<std::uint16_t>(8, needs_byte_swap(false), "NumPy header")
                                 : file.number<std::uint32_t>(8, needs_byte_swap(false), "NumPy header");
  if (length > longest_header)
    throw InputError(fmt::format("its NumPy header has {} bytes, and the limit is {}; save fewer fields",
                                 length, longest_header));
  if (!file.start(npy_magic.size()).starts_with(npy_magic))
    throw InputError("it is no NumPy array; save it again");
  Literal literal(file.read(start, length, "NumPy header"), start + length);

  StoredArray array{.offset = start + length};
  std::vector<std::size_t> shape;
  bool typed = false;
  literal.expect("{");
  while (literal.more("}")) {
    const std::string key = literal.string();
    literal.expect(":");
    if (key == "descr" && literal.take("[")) {
      array.fields = parse_fields(literal);
      typed = !array.fields.empty();
    } else if (key == "descr") {
      array.type = parse_type(literal.string());
      typed = true;
    } else if (key == "shape") {
      shape = literal.shape();
    } else if (array.by_column = literal.take("True"); !array.by_column) {
      literal.expect("False");
    }
  }
  if (!typed) literal.fail("a type");
  const bool records = !array.fields.empty();
  if (records ? shape.size() != 1 : shape.size() > 2)
    throw InputError(
        fmt::format("its array has {} dimensions; save one with a row for each particle", shape.size()));
  shape.resize(2, 1);
  array.rows = shape[0];
  array.width = records ? array.fields.size() : shape[1];
  array.by_column = array.by_column && !records;
  if (records && array.row_bytes() > longest_row)
    throw InputError(fmt::format("its rows are over {} bytes long; save fewer fields", longest_row));
  array.check_size(file);
  return array;
}

}  // namespace polyglow
