// Reading HDF5 in this process. Every call takes the Hdf5Lock, and every failure is an InputError that names
// the object. libhdf5 can crash or loop on a damaged file; hdf5_trial.hpp guards against that.
#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "app/io/hdf5/hdf5_file.hpp"
#include "app/io/hdf5/hdf5_metadata.hpp"
#include "compute/model/ranks/communicator.hpp"
#include "compute/model/share.hpp"

namespace polyglow {

class Hdf5Input;

/// Names a group or a dataset of the file that its Hdf5Input has open. It holds no handle, so it is cheap to
/// copy.
class Hdf5Object {
 public:
  /// The path within the file. It is empty for the root.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Hdf5Input& input() const { return *input_; }

  [[nodiscard]] std::vector<std::string> attributes() const;
  /// Returns an attribute's values, or none if it is absent or does not hold numbers.
  [[nodiscard]] std::vector<double> numbers(const std::string& attribute) const;
  [[nodiscard]] std::optional<double> number(const std::string& attribute) const;
  /// Returns an attribute's text, or nothing if it is absent or is not a single string.
  [[nodiscard]] std::optional<std::string> text(const std::string& attribute) const;

 protected:
  Hdf5Object(Hdf5Input& input, std::string name, bool is_dataset)
      : input_(&input), name_(std::move(name)), is_dataset_(is_dataset) {}

  /// The caller must hold the lock for as long as the handle lives.
  [[nodiscard]] Hdf5Handle open() const;

 private:
  Hdf5Input* input_;
  std::string name_;
  bool is_dataset_;
};

class Hdf5Dataset : public Hdf5Object {
 public:
  Hdf5Dataset(Hdf5Input& input, std::string name);

  [[nodiscard]] const Hdf5Shape& shape() const { return shape_; }
  [[nodiscard]] std::size_t rows() const { return shape_.rows; }
  /// Throws unless it holds numbers in this shape, all of which were written and are in files that may be
  /// read.
  void require(std::size_t rows, std::size_t width) const;

 private:
  Hdf5Shape shape_;
};

class Hdf5Group : public Hdf5Object {
 public:
  Hdf5Group(Hdf5Input& input, std::string name);

  [[nodiscard]] const std::vector<std::string>& children() const { return children_; }
  [[nodiscard]] bool has(std::string_view child) const;
  /// These two list the children of one kind, leaving out soft and external links.
  [[nodiscard]] std::vector<std::string> own_groups() const { return list(Hdf5Children::groups); }
  [[nodiscard]] std::vector<std::string> own_datasets() const { return list(Hdf5Children::datasets); }

  [[nodiscard]] std::optional<Hdf5Group> group(const std::string& child) const;
  /// Returns the dataset with the first of these names that the group has.
  [[nodiscard]] std::optional<Hdf5Dataset> dataset(std::initializer_list<const char*> names) const;

 private:
  [[nodiscard]] std::vector<std::string> list(Hdf5Children kind) const;

  std::vector<std::string> children_;
};

/// A request for the values of one dataset.
struct Hdf5Reading {
  const Hdf5Dataset& dataset;
  std::size_t width;
  Stored as;  ///< The type to which the values are converted.
  /// Receives each batch of rows. It is called with the lock held, so it must not use HDF5.
  std::function<void(std::size_t first, std::size_t count, const void* values)> take;
  /// If one of these is set, the width is 1, and only that column is read, or that row as if it were a
  /// column.
  std::optional<std::size_t> only_column{};
  std::optional<std::size_t> only_row{};
};

/// Has one file open at a time, and belongs to one thread.
class Hdf5Input {
 public:
  Hdf5Input() = default;
  Hdf5Input(const Hdf5Input&) = delete;
  Hdf5Input& operator=(const Hdf5Input&) = delete;
  ~Hdf5Input();

  /// Closes the previous file, and returns the root group of this one.
  Hdf5Group open(const std::filesystem::path& path);
  [[nodiscard]] const Hdf5File& file() const { return file_.value(); }

  /// Gives a batch of rows to each reading in turn, and then the next batch, so that the caller makes one
  /// pass over its particles. All the datasets must have passed require() with the same count of rows.
  /// If `rows` is given, only those are read. A batch's `first` always counts from the dataset's start.
  void read(std::span<const Hdf5Reading> readings, std::optional<Share> rows = std::nullopt) const;

  /// The files that hold the datasets that have passed require(). Links and virtual datasets can lead to
  /// files other than those opened.
  std::set<std::filesystem::path> sources;
  /// Is called after each batch, with the lock held. It may throw to cancel the reading.
  std::function<void(std::size_t rows)> on_rows = [](std::size_t) {};
  /// It is set in a trial for that rank. If read() is then asked for no rows, it has libhdf5 read the rank's
  /// fraction of each dataset, and delivers nothing. Of a dataset that is one plain run of bytes it reads
  /// only one batch, since there are no chunks that may be damaged. This makes the trial of a large file
  /// cheap.
  std::optional<Communicator::Place> trial;
  /// Set this if the files have been through a trial. Otherwise open() asks for one that covers a look at
  /// their headers.
  bool tried = false;

 private:
  std::optional<Hdf5File> file_;
};

bool looks_like_hdf5(const std::filesystem::path& path);

}  // namespace polyglow
