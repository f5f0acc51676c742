#include "compute/domain/row_layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

namespace polyglow {
namespace {

/// One buffer's value for a particle. Migration only copies bits, so it treats every value as 32-bit words.
struct PackedValue {
  std::string_view buffer;
  std::size_t words;

  [[nodiscard]] std::string type() const { return words == 1 ? "uint" : fmt::format("uint{}", words); }
};

PackedValue packed_value_of(Column column) {
  return {info_of(column).name, row_bytes(column, Precision::fp32) / sizeof(cl_uint)};
}

// These belong to the step in progress, during which particles migrate.
constexpr PackedValue packed_next_position{"next_position", 4};
constexpr PackedValue packed_next_residue{"next_residue", 4};
constexpr PackedValue packed_last_acceleration{"last_acceleration", 1};

std::string parameter_list() {
  std::vector values{packed_next_position, packed_next_residue, packed_last_acceleration};
  for (const ColumnInfo& info : column_table) values.push_back(packed_value_of(info.column));
  std::string list;
  for (const PackedValue& value : values)
    list += fmt::format("{}global {}* restrict {}", list.empty() ? "" : ", ", value.type(), value.buffer);
  return list;
}

}  // namespace

RowLayout::RowLayout(std::span<const Column> columns)
    : extended_(std::ranges::count(columns, Column::position_residue) > 0) {
  std::vector sent{packed_next_position, packed_last_acceleration};
  if (extended_) sent.push_back(packed_next_residue);
  std::string moves;
  for (const Column column : columns) {
    if (!info_of(column).migrates) continue;
    sent.push_back(packed_value_of(column));
    moves += fmt::format(" F({})", info_of(column).name);
  }
  // With the widest first, every value is aligned to its size.
  std::ranges::stable_sort(sent, std::greater(), &PackedValue::words);
  std::string sends;
  std::size_t word = 0;
  for (const PackedValue& value : sent) {
    sends += fmt::format(" F({}, {}, {})", value.type(), value.buffer, word);
    word += value.words;
  }
  quads_ = divide_up(word, 4);
  macros_ = fmt::format(
      "#define COLUMNS {}\n#define ROW_WORDS {}\n#define EACH_SENT(F){}\n#define EACH_MOVED(F){}\n",
      parameter_list(), 4 * quads_, sends, moves);
}

std::array<cl::Buffer, column_count + 3> RowLayout::buffers_of(const Shard& shard) {
  std::array<cl::Buffer, column_count + 3> buffers{shard.next_positions(), shard.next_position_residues(),
                                                   shard.acceleration_sizes()};
  for (const ColumnInfo& info : column_table) buffers.at(3 + index_of(info.column)) = shard[info.column];
  return buffers;
}

}  // namespace polyglow
