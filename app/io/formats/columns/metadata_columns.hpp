// Follows the columns that describe the whole table, such as G or the time, while its rows are read.
#pragma once

#include "app/io/formats/columns/table_metadata.hpp"

namespace polyglow {

class MetadataColumns {
 public:
  explicit MetadataColumns(const Columns& columns);

  /// Returns the indices of those columns.
  [[nodiscard]] const std::vector<std::size_t>& places() const { return places_; }
  /// Takes the value of this rank's next row in the column places()[index]. Pass NaN if it is not a number.
  void take(std::size_t index, double value);

  /// Collective. Adds the columns that never changed to the metadata, and applies that to the snapshot.
  /// Throws InputError if the rows are of several times, or in several units.
  void finish(TableMetadata metadata, Loaded& loaded) const;

  /// A run of consecutive rows with the same value.
  struct Run {
    double value = 0;
    std::size_t rows = 0;
  };

 private:
  void check_one_system(std::size_t index, const Snapshot& snapshot) const;

  const Columns& columns_;
  std::vector<std::size_t> places_;
  std::vector<std::vector<Run>> runs_;
};

}  // namespace polyglow
