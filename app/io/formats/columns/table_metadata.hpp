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

/// It is gathered from comments, attributes, single values, and columns that are the same in every row.
struct TableMetadata {
  /// The keys are those that metadata_key() returns.
  std::map<std::string, StatedNumber> numbers;
  /// The units for columns that state none, indexed by Dimension.
  std::array<std::optional<ColumnUnit>, 4> units;
  bool names_units = false;  ///< The text names units, even if they could not be used.
  /// A G that a comment states. The G of the columns' units takes precedence.
  std::optional<double> comment_constant;
  /// A G in a comment that may mean something else. It is 0 if it is not a plain number.
  std::optional<double> ambiguous_constant;
  double hubble = 0;  ///< The value of h for units per h, or 0 if it is not stated.
  std::optional<Cosmology> cosmology;

  /// Stores a number. Returns false if it is not finite, or if the name is not one of metadata.
  bool add(std::string_view name, double value, const std::string& unit = "");
};

/// Returns the key in TableMetadata::numbers for a column or a value of this name, or an empty string if it
/// is not metadata.
std::string metadata_key(std::string_view name);

/// Returns the last columns of a table that Polyglow writes, each with the value that it has in every row.
/// There are none for a system with G = 1 and no units, box or cosmology.
std::vector<std::pair<std::string, double>> metadata_columns(const Snapshot& snapshot);

/// Collective. Gives the particles what their columns lack, applies the metadata and the columns' units, and
/// notes what was assumed. `used` lists the columns that gave metadata.
void apply_table_metadata(const TableMetadata& metadata, const Columns& columns,
                          std::span<const std::size_t> used, Loaded& loaded);

}  // namespace polyglow
