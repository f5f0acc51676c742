// Writing HDF5.
#pragma once

#include <functional>
#include <span>

#include "app/io/hdf5/hdf5_library.hpp"

namespace polyglow {

class OutputFile;

/// A group of a file that is being written.
class Hdf5OutputGroup {
 public:
  struct Shape {
    std::size_t rows;
    std::size_t width;
    Stored stored;
    Stored given;  ///< The type of the values that `fill` provides.
  };
  enum class Packing : std::uint8_t { plain, checksummed, compressed };
  using Fill = std::function<void(std::size_t first, std::size_t count, void* values)>;

  explicit Hdf5OutputGroup(Hdf5Handle handle) : handle_(std::move(handle)) {}

  void set(const std::string& attribute, std::span<const double> values, Stored stored = Stored::f64) const;
  void set(const std::string& attribute, double value, Stored stored = Stored::f64) const;
  [[nodiscard]] Hdf5OutputGroup add_group(const std::string& child) const;
  void add_dataset(const std::string& child, Shape shape, Packing packing, const Fill& fill) const;

 private:
  Hdf5Handle handle_;
};

/// Creates an HDF5 file, and calls `write` with its root group while holding the Hdf5Lock. A sealed file has
/// checksums on the index of its chunks too, and needs HDF5 1.10 to be read.
void write_hdf5(OutputFile& out, bool sealed, const std::function<void(const Hdf5OutputGroup&)>& write);

}  // namespace polyglow
