// From an array's stored numbers to the fields of particles.
#pragma once

#include "app/io/formats/common/fact_columns.hpp"
#include "app/io/formats/common/particle_arrays.hpp"

namespace polyglow {

/// Of a row from 0; NaN if the values are no numbers.
double real_of(const ColumnBatch& batch, std::size_t row);

/// Sets the batch's field or fact, and first adds any of its particles that are not there yet.
void take_column(const ColumnBatch& batch, const Columns& columns, FactColumns& facts, Loaded& loaded);

}  // namespace polyglow
