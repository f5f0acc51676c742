// Reading HDF5. Faults are InputErrors that name the object.
#pragma once

#include <filesystem>
#include <set>

#include "app/io/hdf5/hdf5_server.hpp"

namespace polyglow {

class Hdf5Input;

/// A group or a dataset of the file that was opened last.
class Hdf5Object {
 public:
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Hdf5Input& input() const { return *input_; }

  /// An attribute's values; none if it is absent or is not numbers.
  [[nodiscard]] std::vector<double> numbers(const std::string& attribute) const;
  [[nodiscard]] std::optional<double> number(const std::string& attribute) const;
  /// None if it is absent or is not text.
  [[nodiscard]] std::optional<std::string> text(const std::string& attribute) const;

 protected:
  Hdf5Object(Hdf5Input& input, std::string name, bool is_dataset)
      : input_(&input), name_(std::move(name)), is_dataset_(is_dataset) {}

 private:
  Hdf5Input* input_;
  std::string name_;
  bool is_dataset_;
};

class Hdf5Dataset : public Hdf5Object {
 public:
  Hdf5Dataset(Hdf5Input& input, std::string name);

  [[nodiscard]] const Hdf5Facts& facts() const { return facts_; }
  [[nodiscard]] std::size_t rows() const { return facts_.rows; }
  /// Throws unless it has this shape, and all of its values were written and are at hand.
  void require(std::size_t rows, std::size_t width) const;

 private:
  Hdf5Facts facts_;
};

class Hdf5Group : public Hdf5Object {
 public:
  Hdf5Group(Hdf5Input& input, std::string name);

  [[nodiscard]] const std::vector<std::string>& children() const { return children_; }
  [[nodiscard]] bool has(std::string_view child) const;
  /// The children of one kind that it holds itself, with no link to follow.
  [[nodiscard]] std::vector<std::string> own_groups() const { return list(Hdf5Request::Kind::groups); }
  [[nodiscard]] std::vector<std::string> own_datasets() const { return list(Hdf5Request::Kind::datasets); }

  [[nodiscard]] std::optional<Hdf5Group> group(const std::string& child) const;
  /// The first of these that it has.
  [[nodiscard]] std::optional<Hdf5Dataset> dataset(std::initializer_list<const char*> names) const;

 private:
  [[nodiscard]] std::vector<std::string> list(Hdf5Request::Kind kind) const;

  std::vector<std::string> children_;
};

/// A dataset of up to four values a row, and what takes them, converted to `as`.
struct Hdf5Reading {
  const Hdf5Dataset& dataset;
  std::size_t width;
  Stored as;
  std::function<void(std::size_t first, std::size_t count, const void* values)> take;
  /// With one of these, the width is 1, and it is that column, or that row as if it were a column.
  std::optional<std::size_t> only_column{};
  std::optional<std::size_t> only_row{};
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
