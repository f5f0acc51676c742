#pragma once

#include <vector>

#include "app/io/input_file.hpp"

namespace polyglow {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyColumn {
  std::string name;  ///< Empty in a plain array.
  char kind = 'f';   ///< NumPy's letter.
  std::size_t width = 8;
  bool swapped = false;
  std::size_t offset = 0;  ///< Of its first value, in the file.
};

/// An array as a table, whose bytes are all in the file.
struct NpyTable {
  std::vector<NpyColumn> columns;
  std::size_t rows = 0;
  std::size_t stride = 0;  ///< From one value of a column to the next.
  bool by_column = false;
};

NpyTable read_npy_header(InputFile& file);

}  // namespace polyglow
