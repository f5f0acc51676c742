// Writing HDF5.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "app/io/files/file_section.hpp"
#include "app/io/hdf5/hdf5_library.hpp"

namespace polyglow {

class SharedOutput;

/// A group of a file that is being written.
class Hdf5OutputGroup {
 public:
  struct Shape {
    std::size_t rows;
    std::size_t width;
    Stored stored;
  };
  enum class Packing : std::uint8_t { checksummed, compressed };
  using Fill = std::function<void(std::size_t first, std::size_t count, void* values)>;

  explicit Hdf5OutputGroup(Hdf5Handle handle) : handle_(std::move(handle)) {}

  void set(const std::string& attribute, std::span<const double> values, Stored stored = Stored::f64) const;
  void set(const std::string& attribute, double value, Stored stored = Stored::f64) const;
  [[nodiscard]] Hdf5OutputGroup add_group(const std::string& child) const;
  /// Adds a dataset in chunks. `fill` is asked for the rows in order.
  void add_dataset(const std::string& child, Shape shape, Packing packing, const Fill& fill) const;
  /// Adds a contiguous dataset, and returns the offset in the file at which the caller must write its values.
  [[nodiscard]] std::uint64_t reserve_dataset(const std::string& child, Shape shape) const;

 private:
  Hdf5Handle handle_;
};

/// A dataset whose rows are divided among the ranks.
struct Hdf5Table {
  std::string path;
  Hdf5OutputGroup::Shape shape;  ///< It counts the rows of all ranks.
  FileSection own;               ///< This rank's rows, in the machine's byte order.
};

struct Hdf5Content {
  /// Writes everything but the tables into the root group, including the groups that they are in. Only the
  /// root calls it, while it holds the Hdf5Lock.
  std::function<void(const Hdf5OutputGroup& root)> write_metadata;
  std::vector<Hdf5Table> tables;
  bool compressed = false;
  /// A sealed file has checksums on the index of its chunks too, and needs HDF5 1.10 to be read.
  bool sealed = false;
};

/// Collective. Adds an HDF5 file to the output. Only the root calls libhdf5, so compressed tables go through
/// it.
void add_hdf5_file(SharedOutput& output, const std::filesystem::path& path, const Hdf5Content& content);

}  // namespace polyglow
