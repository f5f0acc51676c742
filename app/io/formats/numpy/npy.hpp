// NumPy's formats. A .npy file is an array with a row or a record for each particle, and a .npz file is an
// archive of several arrays.
#pragma once

#include <span>

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool is_npy(const std::filesystem::path& path, std::string_view start);
bool is_npz(const std::filesystem::path& path, std::string_view start);
Loaded read_npy(const std::filesystem::path& path, const ReadOptions& options);
Loaded read_npz(const std::filesystem::path& path, const ReadOptions& options);

/// Writes an array of records, whose fields are the same as the columns of a CSV.
void write_npy(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options);
void write_npy_array(const std::filesystem::path& path, std::span<const double> values, std::size_t width);

}  // namespace polyglow
