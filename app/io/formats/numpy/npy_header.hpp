#pragma once

#include "app/io/formats/arrays/stored_array.hpp"

namespace polyglow {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

StoredArray read_npy_header(InputFile& file);

}  // namespace polyglow
