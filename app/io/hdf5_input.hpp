// Reading HDF5. Faults are InputErrors that name the object.
#pragma once

#include <filesystem>
#include <set>

#include "app/io/hdf5_server.hpp"

namespace polyglow {

class Hdf5Input;

/// Of the file that was opened last.
class Hdf5Dataset {
 public:
  Hdf5Dataset(Hdf5Input& input, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t rows() const { return facts_[0]; }
  [[nodiscard]] bool is_unsigned() const { return facts_[1] != 0; }
  /// Throws unless it has this shape, and all of its values were written and are at hand.
  void require(std::size_t rows, std::size_t width) const;

 private:
  Hdf5Input* input_;
  std::string name_;
  std::array<std::size_t, 2> facts_{};
};

/// Likewise.
class Hdf5Group {
 public:
  Hdf5Group(Hdf5Input& input, std::string name);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Hdf5Input& input() const { return *input_; }
  [[nodiscard]] const std::vector<std::string>& children() const { return children_; }
  [[nodiscard]] std::optional<Hdf5Group> group(const std::string& child) const;
  /// The first of these that it has.
  [[nodiscard]] std::optional<Hdf5Dataset> dataset(std::initializer_list<const char*> names) const;

  /// An attribute's values; none if it is absent or is not numbers.
  [[nodiscard]] std::vector<double> numbers(const std::string& attribute) const;
  [[nodiscard]] std::optional<double> number(const std::string& attribute) const;

 private:
  [[nodiscard]] bool has(std::string_view child) const;

  Hdf5Input* input_;
  std::string name_;
  std::vector<std::string> children_;
};

/// A dataset of up to four values a row, and what takes them, converted to `as`.
struct Hdf5Reading {
  const Hdf5Dataset& dataset;
  std::size_t width;
  Stored as;
  std::function<void(std::size_t first, std::size_t count, const void* values)> take;
};

class Hdf5Input {
 public:
  Hdf5Input();

  /// Closes the last file, and returns this one's root.
  Hdf5Group open(const std::filesystem::path& path);

  /// Gives a batch of rows to each in turn, and then the next batch. All have passed require() for the same
  /// rows.
  void read(std::span<const Hdf5Reading> readings);

  void ask(
      const Hdf5Request& request, const std::string& object, const std::string& attribute = "",
      const std::function<void(std::span<const std::byte>)>& take = [](auto) {});

  /// The files that hold the datasets so far. Links and virtual datasets lead to others than those opened.
  std::set<std::filesystem::path> sources;
  /// Hears of each batch.
  std::function<void(std::size_t rows)> on_rows = [](std::size_t) {};

 private:
  std::optional<ChildProcess> server_;
};

bool looks_like_hdf5(const std::filesystem::path& path);

}  // namespace polyglow
