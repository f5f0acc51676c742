// An array whose values are contiguous in a file, as NumPy's and NEMO's are.
#pragma once

#include <memory>

#include "app/io/files/input_file.hpp"
#include "app/io/formats/arrays/particle_arrays.hpp"

namespace polyglow {

struct RecordField {
  std::string name;
  NumberType type;
};

struct StoredArray {
  std::size_t offset = 0;
  std::size_t rows = 1;
  std::size_t width = 1;
  NumberType type{};
  /// If the rows are records, this has an entry for each column.
  std::vector<RecordField> fields{};
  bool by_column = false;

  [[nodiscard]] std::size_t row_bytes() const;
  /// Throws InputError unless all of it is in the file.
  void check_size(const InputFile& file) const;
};

/// Returns an array that reads these stored values. It calls `open` each time that it is read.
ParticleArray array_in_file(std::string name, const StoredArray& stored,
                            std::function<std::shared_ptr<InputFile>()> open);

}  // namespace polyglow
