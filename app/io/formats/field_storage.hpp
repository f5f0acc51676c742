// Fits a snapshot's other fields to the format that it is written in.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "app/io/formats/loaded.hpp"

namespace polyglow {

/// How a format stores other fields.
enum class FieldStorage : std::uint8_t { columns, records, datasets, gas_blocks, named_blocks, tipsy_rows };

/// The other fields as one format holds them.
struct StoredFields {
  OtherFields fields;                ///< They have that format's names.
  std::vector<std::string> dropped;  ///< The names of those that it has no place for.
  std::vector<std::string>
      unconverted;  ///< The names of those whose units are not known, if the snapshot's are converted.
};

/// What a conversion multiplies a snapshot's values by.
struct FieldFactors {
  double length = 1;
  double mass = 1;
  double squared_speed = 1;

  bool operator==(const FieldFactors&) const = default;
};

/// Renames the well-known fields for the format, converts their units, and leaves out those that it cannot
/// hold.
StoredFields prepare_fields(OtherFields fields, const Snapshot& snapshot, FieldStorage storage,
                            FieldFactors factors);

/// Returns the name that Gadget's HDF5 files have for a well-known block, or else the block's own.
std::string field_of_block(std::string_view block);

/// Returns a bit for each type of particle of which some have a value. The bit of type 5 stands for all
/// further ones.
unsigned types_with_values(const OtherField& field, const Particles& particles);

/// Returns the names of the columns that a field takes in a table.
std::vector<std::string> column_names_of(const std::string& name, const OtherField& field);

}  // namespace polyglow
