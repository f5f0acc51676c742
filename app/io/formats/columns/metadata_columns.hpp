// The columns that speak of the whole table, such as G or the time, as the rows go by.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"

namespace polyglow {

class MetadataColumns {
 public:
  explicit MetadataColumns(const Columns& columns);

  /// Their places among the columns.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }
  /// The next row's value in the one at this index of places(); NaN if it is no number.
  void take(std::size_t index, double value);

  /// Adds those that never changed to the facts, and applies these. Throws InputError if the rows are of
  /// several times, or in several units.
  void finish(TableMetadata metadata, Loaded& loaded) const;

  /// Rows that follow each other with one value.
  struct Run {
    double value = 0;
    std::size_t rows = 0;
  };

 private:
  void check_one_system(std::size_t index, const Particles& particles) const;

  const Columns& columns_;
  std::vector<std::size_t> places_;
  std::vector<std::vector<Run>> runs_;
};

}  // namespace polyglow
