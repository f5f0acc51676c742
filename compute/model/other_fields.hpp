#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace polyglow {

/// A quantity of a file that no simulation uses, such as the density of its gas, as it is stored there.
struct OtherField {
  std::size_t width = 1;  ///< The number of values for each particle.
  /// It has a row for each particle, with NaN where the particle has no value.
  std::vector<double> reals{};
  /// While every value so far is an integer, this has them too, with all 64 bits.
  std::vector<std::int64_t> integers{};
  /// It has a table's cells, unless each is a number or empty.
  std::vector<std::string> texts{};

  /// These set the value at a place, which is the particle's row times the width, plus the column.
  void set(std::size_t place, double value);
  void set(std::size_t place, std::int64_t value);
};

/// The other fields of a snapshot that one process reads, by their names.
class OtherFields {
 public:
  /// Returns the field, which is new if none has that name and that width.
  OtherField& field(const std::string& name, std::size_t width = 1);
  /// Adds the fields of a part of the system, whose particles start at that row.
  void append(const OtherFields& part, std::size_t first_row);
  /// Gives each field a row for each of that many particles.
  void complete(std::size_t count);
  /// Returns the fields of these rows alone.
  [[nodiscard]] OtherFields of_rows(std::span<const std::size_t> rows) const;
  /// Moves each row to the index that is given for it.
  void reorder(std::span<const std::uint64_t> indices);

  [[nodiscard]] std::map<std::string, OtherField>& all() { return fields_; }
  [[nodiscard]] const std::map<std::string, OtherField>& all() const { return fields_; }

 private:
  std::map<std::string, OtherField> fields_;
};

}  // namespace polyglow
