// NumPy's .npy, which is an array with a row a particle, or one of records; and .npz, an archive of several.
#pragma once

#include <span>

#include "app/io/formats/loaded.hpp"

namespace polyglow {

bool is_npy(const std::filesystem::path& path, std::string_view start);
bool is_npz(const std::filesystem::path& path, std::string_view start);
Loaded read_npy(const std::filesystem::path& path, const ReadOptions& options);
Loaded read_npz(const std::filesystem::path& path, const ReadOptions& options);

/// Records, whose fields are the columns of a CSV.
void write_npy(const std::filesystem::path& path, const Snapshot& snapshot, const WriteOptions& options);
void write_npy_array(const std::filesystem::path& path, std::span<const double> values, std::size_t width);

}  // namespace polyglow
