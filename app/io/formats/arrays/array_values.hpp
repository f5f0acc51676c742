// From an array's stored numbers to the fields of particles.
#pragma once

#include "app/io/formats/arrays/particle_arrays.hpp"
#include "app/io/formats/columns/metadata_columns.hpp"

namespace polyglow {

/// Of a row from 0; NaN if the values are no numbers.
double real_of(const ColumnBatch& batch, std::size_t row);

/// Sets the batch's field or fact, and first adds any of its particles that are not there yet.
void take_column(const ColumnBatch& batch, const Columns& columns, MetadataColumns& metadata, Loaded& loaded);

}  // namespace polyglow
