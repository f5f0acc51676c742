// Maps a worker's rows to the direct solver's sources and targets. places[row] is a row's index among the
// sources.
#include "real.h"

// Copies a column to its places among the sources. One work-item takes each row.
kernel void place_rows(global const real4* restrict column, global const uint* restrict places, uint count,
                       global real4* restrict placed) {
  const uint row = get_global_id(0);
  if (row < count) placed[places[row]] = column[row];
}

// Lists the rows that need a force in this substep, which are those with a finite acceleration size, and
// their places. `listed` counts them, and must start at 0. Their order affects no result. One work-item takes
// each row.
kernel void list_due(global const float* restrict acceleration_sizes, global const uint* restrict places,
                     uint count, global uint* restrict listed, global uint* restrict rows,
                     global uint* restrict targets) {
  const uint row = get_global_id(0);
  if (row >= count || isinf(acceleration_sizes[row])) return;
  const uint k = atomic_inc(listed);
  rows[k] = row;
  targets[k] = places[row];
}
