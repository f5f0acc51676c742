// Particles from arrays of numbers, wherever those are kept: one with a column for each field, or several
// that are named for their fields.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"

namespace polyglow {

struct NumberType {
  char kind = 'f';  ///< NumPy's letter.
  std::size_t width = 8;
  bool swapped = false;
};

/// The values of some rows of one column.
struct ColumnBatch {
  std::size_t column = 0;
  std::size_t first = 0;
  std::size_t count = 0;
  NumberType type{};
  const char* values = nullptr;
  std::size_t stride = 0;  ///< From one value to the next.
};
using TakeBatch = std::function<void(const ColumnBatch&)>;

struct ParticleArray {
  std::string name;  ///< Empty if it is its file's only one.
  /// As it is stored. A list has a width of 1, and a single value has one row too.
  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<std::string> column_names{};  ///< Of an array of records.
  std::string unit{};
  /// Gives all of these columns, each from its first row to its last. Those of a transposed array are its
  /// rows.
  std::function<void(bool transposed, std::span<const std::size_t> columns, const TakeBatch& take)> read{};
};

/// Whether an array of this name holds positions, alone or with velocities.
bool is_position_array(std::string_view name);
/// Or any other field.
bool is_particle_array(std::string_view name);

/// Fills an empty snapshot. `facts` are those that the file states elsewhere.
void read_particle_arrays(std::vector<ParticleArray> arrays, TableMetadata metadata,
                          const ReadOptions& options, Loaded& loaded);

/// Throws InputError if that is more columns than a file's arrays may have.
void check_array_width(std::size_t columns);

}  // namespace polyglow
