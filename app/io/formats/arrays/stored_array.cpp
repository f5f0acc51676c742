#include "app/io/formats/arrays/stored_array.hpp"

#include <fmt/format.h>

namespace polyglow {
namespace {

/// Returns the size of a batch, which is small enough for its particles to stay in the cache while each
/// column is set.
std::size_t rows_at_once(std::size_t stride) {
  return std::clamp<std::size_t>((std::size_t{1} << 20U) / std::max<std::size_t>(stride, 1), 1,
                                 batch_rows / 4);
}

void read_by_row(InputFile& file, const StoredArray& array, std::span<const std::size_t> columns, Share own,
                 const TakeBatch& take) {
  std::vector<std::size_t> starts{0};
  for (const RecordField& field : array.fields) starts.push_back(starts.back() + field.type.width);
  const std::size_t stride = array.row_bytes();
  for (std::size_t first = own.first; first < own.end(); first += rows_at_once(stride)) {
    const std::size_t count = std::min(rows_at_once(stride), own.end() - first);
    const char* rows = file.read(array.offset + first * stride, count * stride, "rows").data();
    for (const std::size_t column : columns) {
      const bool plain = array.fields.empty();
      take({column, first, count, plain ? array.type : array.fields[column].type,
            rows + (plain ? column * array.type.width : starts[column]), stride});
    }
  }
}

void read_by_column(InputFile& file, const StoredArray& array, std::span<const std::size_t> columns,
                    Share own, const TakeBatch& take) {
  const std::size_t stride = array.type.width;
  for (const std::size_t column : columns) {
    for (std::size_t first = own.first; first < own.end(); first += rows_at_once(stride)) {
      const std::size_t count = std::min(rows_at_once(stride), own.end() - first);
      const std::size_t offset = array.offset + (column * array.rows + first) * stride;
      take({column, first, count, array.type, file.read(offset, count * stride, "rows").data(), stride});
    }
  }
  // The last rank always reads the last byte, since an archive tests its checksum there.
  if (own.end() == array.rows && columns.back() + 1 < array.width) file.read(file.size() - 1, 1, "rows");
}

}  // namespace

std::size_t StoredArray::row_bytes() const {
  std::size_t bytes = fields.empty() ? width * type.width : 0;
  for (const RecordField& field : fields) bytes += field.type.width;
  return bytes;
}

void StoredArray::check_size(const InputFile& file) const {
  // The size is computed in floating point, so that a false shape cannot overflow it.
  const double in_row = fields.empty() ? static_cast<double>(width) * static_cast<double>(type.width)
                                       : static_cast<double>(row_bytes());
  file.require(offset, static_cast<std::size_t>(std::min(static_cast<double>(rows) * in_row, 0x1p62)),
               fmt::format("{} rows", rows));
}

ParticleArray array_in_file(std::string name, const StoredArray& stored,
                            std::function<std::shared_ptr<InputFile>()> open) {
  ParticleArray array{std::move(name), stored.rows, stored.width};
  array.column_names.reserve(stored.fields.size());
  for (const RecordField& field : stored.fields) array.column_names.push_back(field.name);
  array.read = [stored, open = std::move(open)](bool transposed, std::span<const std::size_t> columns,
                                                Share rows, const TakeBatch& take) {
    StoredArray seen = stored;
    if (transposed) {
      std::swap(seen.rows, seen.width);
      seen.by_column = !seen.by_column;
    }
    (seen.by_column ? read_by_column : read_by_row)(*open(), seen, columns, rows, take);
  };
  return array;
}

}  // namespace polyglow
