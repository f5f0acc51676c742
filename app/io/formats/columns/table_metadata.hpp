// What a table or a set of arrays says of all its particles: the time, G, the units and the cosmology.
#pragma once

#include <map>

#include "app/io/formats/columns/columns.hpp"
#include "app/io/formats/loaded.hpp"

namespace polyglow {

struct StatedNumber {
  double value = 0;
  std::string unit{};
};

/// From comments, attributes, single values, and columns that are the same in every row.
struct TableMetadata {
  /// Under the names of metadata_columns(), or "time".
  std::map<std::string, StatedNumber> numbers;
  /// For the columns that state none, by Dimension.
  std::array<std::optional<ColumnUnit>, 4> units;
  bool names_units = false;                ///< Its text does, even if they could not be taken.
  std::optional<double> comment_constant;  ///< A G in its text. That of the columns' units comes first.
  std::optional<double>
      ambiguous_constant;  ///< One that may mean something else; 0 if it is no plain number.
  double hubble = 0;       ///< For units per h; 0 if it is not stated.
  std::optional<Cosmology> cosmology;

  /// Returns false if that is not the name of a fact.
  bool add(std::string_view name, double value, const std::string& unit = "");
};

/// The name under which TableMetadata keeps what a column or a value of this name says, or nothing.
std::string metadata_key(std::string_view name);

/// The columns that follow the others in a table that Polyglow writes, with their value in every row. There
/// are none for a system with G = 1 and nothing else to tell.
std::vector<std::pair<std::string, double>> metadata_columns(const Snapshot& snapshot);

/// Gives the particles what their columns lack, sets all that the facts and the columns' units say, and notes
/// what was assumed. `used` are the columns that gave facts.
void apply_table_metadata(const TableMetadata& metadata, const Columns& columns,
                          std::span<const std::size_t> used, Loaded& loaded);

}  // namespace polyglow
