// The little of libhdf5 that snapshots need. Faults are InputErrors that name the object.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace polyglow {

class OutputFile;

enum class Stored : std::uint8_t { f32, f64, u8, i32, u32, i64, u64 };

/// Owns one of the library's identifiers.
class Hdf5Handle {
 public:
  /// Throws, with the library's reason, if the call that gave `id` failed.
  Hdf5Handle(std::int64_t id, std::string name);
  Hdf5Handle(Hdf5Handle&& other) noexcept
      : id_(std::exchange(other.id_, -1)), name_(std::move(other.name_)) {}
  Hdf5Handle& operator=(Hdf5Handle&&) = delete;
  ~Hdf5Handle();

  [[nodiscard]] std::int64_t id() const { return id_; }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// An attribute's values; none if it is absent or is not numbers.
  [[nodiscard]] std::vector<double> numbers(const std::string& attribute) const;
  [[nodiscard]] std::optional<double> number(const std::string& attribute) const;
  void set(const std::string& attribute, std::span<const double> values, Stored stored = Stored::f64) const;
  void set(const std::string& attribute, double value, Stored stored = Stored::f64) const;

 private:
  std::int64_t id_;
  std::string name_;
};

/// Takes or gives the rows from `first`.
using Hdf5Rows = std::function<void(std::size_t first, std::size_t count, void* values)>;

class Hdf5Dataset : public Hdf5Handle {
 public:
  using Hdf5Handle::Hdf5Handle;

  [[nodiscard]] std::size_t rows() const;
  /// Throws unless it has this shape, and all of its values were written and are at hand.
  void require(std::size_t rows, std::size_t width) const;
  [[nodiscard]] bool is_unsigned() const;
  /// In batches, converted to `as`.
  void read(Stored as, const Hdf5Rows& take) const;
};

class Hdf5Group : public Hdf5Handle {
 public:
  using Hdf5Handle::Hdf5Handle;

  [[nodiscard]] std::vector<std::string> children() const;
  [[nodiscard]] std::optional<Hdf5Group> group(const std::string& child) const;
  /// The first of these that it has.
  [[nodiscard]] std::optional<Hdf5Dataset> dataset(std::initializer_list<const char*> names) const;

  struct Shape {
    std::size_t rows;
    std::size_t width;
    Stored stored;
    Stored given;  ///< What `fill` writes.
  };
  enum class Packing : std::uint8_t { plain, checksummed, compressed };

  [[nodiscard]] Hdf5Group add_group(const std::string& child) const;
  void add_dataset(const std::string& child, Shape shape, Packing packing, const Hdf5Rows& fill) const;
};

bool looks_like_hdf5(const std::filesystem::path& path);

/// Each lends the file's root. The library serves one thread at a time.
void read_hdf5(const std::filesystem::path& path, const std::function<void(const Hdf5Group&)>& read);
/// A sealed file has checksums on the index of its chunks too, and needs HDF5 1.10 to be read.
void write_hdf5(OutputFile& out, bool sealed, const std::function<void(const Hdf5Group&)>& write);

}  // namespace polyglow
