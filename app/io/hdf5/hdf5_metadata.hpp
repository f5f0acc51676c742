// The attributes, shapes and children of open HDF5 objects. The caller holds the Hdf5Lock. Failures are
// InputErrors.
#pragma once

#include <optional>
#include <vector>

#include "app/io/hdf5/hdf5_library.hpp"

namespace polyglow {

/// Returns an attribute's values, or none if it is absent or does not hold numbers.
std::vector<double> hdf5_numbers(const Hdf5Handle& object, const std::string& attribute);
/// Returns an attribute's text, or nothing if it is absent or is not a single string.
std::optional<std::string> hdf5_text(const Hdf5Handle& object, const std::string& attribute);

/// `groups` and `datasets` leave out soft and external links.
enum class Hdf5Children : std::uint8_t { all, groups, datasets };
std::vector<std::string> hdf5_children(const Hdf5Handle& group, Hdf5Children kind);

/// The dimensions of a dataset, and the type of its values.
struct Hdf5Shape {
  std::size_t rank = 0;
  /// These two are set only up to rank 2.
  std::size_t rows = 1;
  std::size_t width = 1;
  std::size_t value_bytes = 0;
  bool is_number = false;
  bool is_integer = false;
  bool is_unsigned = false;
};
Hdf5Shape hdf5_shape(const Hdf5Handle& dataset);

/// Returns the extent of one chunk from a dataset's creation properties, or nothing if it is not stored in
/// chunks.
std::optional<Hdf5Extent> hdf5_chunk(const Hdf5Handle& creation);

/// Throws unless the dataset holds numbers with this extent, and all of them were written. libhdf5 would give
/// zeros for the others. `file_bytes` is the total size of the files that hold it.
void require_hdf5_values(const Hdf5Handle& dataset, Hdf5Extent wanted, std::uintmax_t file_bytes);

}  // namespace polyglow
