// Converts the stored numbers of an array to the fields of particles.
#pragma once

#include "app/io/formats/arrays/particle_arrays.hpp"
#include "app/io/formats/columns/metadata_columns.hpp"

namespace polyglow {

/// Returns the value in a row of the batch, counting from 0, or NaN if the column does not hold numbers.
double real_of(const ColumnBatch& batch, std::size_t row);

/// Stores the batch in the particles' field or in the metadata, whichever its column holds. Particles that do
/// not exist yet are added first. `first` is the index of this rank's first particle.
void take_column(const ColumnBatch& batch, std::size_t first, const Columns& columns,
                 MetadataColumns& metadata, Loaded& loaded);

/// Stores the batch in one column of a field that no simulation uses.
void take_other_column(const ColumnBatch& batch, std::size_t column, OtherField& field);

}  // namespace polyglow
