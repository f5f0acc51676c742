// How Polyglow's own groups in an HDF5 file hold values, lists, texts and a run's physics.
#pragma once

#include <bit>
#include <cmath>
#include <cstring>

#include "app/io/hdf5/hdf5_input.hpp"
#include "app/io/hdf5/hdf5_output.hpp"
#include "compute/model/parameters.hpp"

namespace polyglow {

inline constexpr std::size_t longest_stored_list = 65536;

/// Flags and counts are stored as integers. Every other value is a double, or is made of doubles.
template <typename Value>
constexpr bool is_whole = std::is_integral_v<Value>;

template <typename Value>
using Doubles = std::array<double, sizeof(Value) / sizeof(std::uint64_t)>;

/// Writes a value as an attribute, and a list or a table as a dataset.
struct FieldWriter {
  const Hdf5OutputGroup& group;

  template <typename Value>
  void operator()(const char* name, const Value& value) const {
    if constexpr (is_whole<Value>) {
      group.set(name, static_cast<double>(value), Stored::i64);
    } else if constexpr (std::is_same_v<Value, double>) {
      group.set(name, value);
    } else {
      group.set(name, std::bit_cast<Doubles<Value>>(value));
    }
  }
  template <typename Value>
  void operator()(const char* name, const std::optional<Value>& value) const {
    if (value) (*this)(name, *value);
  }

  template <typename Row>
  void list(const char* name, const std::vector<Row>& rows, Stored stored = Stored::f64) const {
    table(name, rows, rows.size(), Doubles<Row>().size(), stored);
  }
  template <typename Value>
  void table(const char* name, const std::vector<Value>& values, std::size_t rows, std::size_t width,
             Stored stored) const {
    const std::size_t row = width * size_of(stored);
    group.add_dataset(name, {rows, width, stored}, Hdf5OutputGroup::Packing::checksummed,
                      [&](std::size_t first, std::size_t count, void* out) {
                        std::memcpy(out, std::as_bytes(std::span(values)).data() + first * row, count * row);
                      });
  }
};

[[noreturn]] void throw_damaged_field(const Hdf5Group& group, std::string_view name);

template <typename Real>
bool all_finite(std::span<const std::byte> bytes) {
  for (std::size_t at = 0; at < bytes.size(); at += sizeof(Real)) {
    Real value = 0;
    std::memcpy(&value, &bytes[at], sizeof value);
    if (!std::isfinite(value)) return false;
  }
  return true;
}

/// Reads what FieldWriter wrote. It throws InputError if a value is missing, has another size or is not
/// finite.
struct FieldReader {
  const Hdf5Group& group;

  template <typename Value>
  void operator()(const char* name, Value& value) const {
    const std::vector<double> numbers = group.numbers(name);
    if (!all_finite<double>(std::as_bytes(std::span(numbers)))) throw_damaged_field(group, name);
    if constexpr (is_whole<Value>) {
      if (numbers.size() != 1 || numbers[0] < 0 || numbers[0] > (sizeof(Value) == 1 ? 1 : 0x1p53))
        throw_damaged_field(group, name);
      value = static_cast<Value>(static_cast<std::uint64_t>(numbers[0]));
    } else {
      if (numbers.size() != Doubles<Value>().size()) throw_damaged_field(group, name);
      std::memcpy(static_cast<void*>(&value), numbers.data(), sizeof value);
    }
  }
  template <typename Value>
  void operator()(const char* name, std::optional<Value>& value) const {
    if (group.number(name)) (*this)(name, value.emplace());
  }

  template <typename Row>
  void list(const char* name, std::vector<Row>& rows, Stored stored = Stored::f64) const {
    const auto dataset = group.dataset({name});
    if (!dataset || dataset->rows() == 0 || dataset->rows() > longest_stored_list)
      throw_damaged_field(group, name);
    table(name, rows, dataset->rows(), Doubles<Row>().size(), stored);
  }
  /// The dataset must have that many rows. If `part` is given, only those are read.
  template <typename Value>
  void table(const char* name, std::vector<Value>& values, std::size_t rows, std::size_t width, Stored stored,
             std::optional<Share> part = std::nullopt) const {
    const Share own = part.value_or(Share{0, rows});
    const auto dataset = group.dataset({name});
    if (!dataset) throw_damaged_field(group, name);
    dataset->require(rows, width);
    const std::size_t row = width * size_of(stored);
    values.resize(own.count * row / sizeof(Value));
    const std::span bytes = std::as_writable_bytes(std::span(values));
    const Hdf5Reading reading{*dataset, width, stored,
                              [&](std::size_t first, std::size_t count, const void* in) {
                                std::memcpy(bytes.data() + (first - own.first) * row, in, count * row);
                              }};
    group.input().read({&reading, 1}, own);
    if ((stored == Stored::f64 && !all_finite<double>(bytes)) ||
        (stored == Stored::f32 && !all_finite<float>(bytes)))
      throw_damaged_field(group, name);
  }
};

/// Throws InputError if the group's version is above `latest`. `what` names the file in the message, as "a
/// checkpoint" does.
void check_stored_version(const Hdf5Group& group, int latest, const char* what);

void write_stored_text(const Hdf5OutputGroup& group, const char* name, const std::string& text);
/// Returns an empty string if the group has no such dataset.
std::string read_stored_text(const Hdf5Group& group, const char* name);

/// The parameters are stored as a scene's text, with any force's code and fields' samples beside it. Reading
/// leaves alone a setting that the text lacks, so in an older file it has its default.
void write_stored_physics(const Hdf5OutputGroup& group, const Parameters& parameters);
void read_stored_physics(const Hdf5Group& group, Parameters& parameters);

/// These store which settings the program chose, so that a resumed run can choose them again. The snapshot
/// that is written must have a restart.
void write_automatic(const Hdf5OutputGroup& group, const Snapshot& snapshot);
void read_automatic(const Hdf5Group& group, Snapshot& snapshot, Parameters& parameters);

}  // namespace polyglow
