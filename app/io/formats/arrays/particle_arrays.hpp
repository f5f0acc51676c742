// Makes particles from arrays of numbers, for any format that stores such. There may be one array with a
// column for each field, or several that are named for their fields.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"

namespace polyglow {

struct NumberType {
  char kind = 'f';  ///< As in NumPy: f for a real, i for a signed and u for an unsigned integer.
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
  std::size_t stride = 0;  ///< The bytes from one value to the next.
};
using TakeBatch = std::function<void(const ColumnBatch&)>;

struct ParticleArray {
  std::string name;  ///< It is empty for a file's only array.
  /// This is the stored shape. A list has a width of 1, and a single value has one row too.
  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<std::string> column_names{};  ///< Only an array of records has these.
  std::string unit{};
  /// Passes each of these columns to `take`, in batches from the first of these rows to the last. If
  /// `transposed` is set, the stored rows serve as the columns.
  std::function<void(bool transposed, std::span<const std::size_t> columns, Share rows,
                     const TakeBatch& take)>
      read{};
};

/// Returns whether an array of this name holds positions, alone or with velocities.
bool is_position_array(std::string_view name);
/// Returns whether an array of this name holds any field of the particles.
bool is_particle_array(std::string_view name);

/// Collective. Fills an empty snapshot. `metadata` is what the file states outside the arrays.
void read_particle_arrays(std::vector<ParticleArray> arrays, TableMetadata metadata,
                          const ReadOptions& options, Loaded& loaded);

/// Throws InputError if that is more columns than a file's arrays may have.
void check_array_width(std::size_t columns);

}  // namespace polyglow
