// Between a worker's rows and the direct solver's sources and targets. One item a row.
#include "real.h"

kernel void place_rows(global const real4* restrict column, global const uint* restrict places, uint count,
                       global real4* restrict placed) {
  const uint row = get_global_id(0);
  if (row < count) placed[places[row]] = column[row];
}

// Lists the rows that are due, and their places. The order reaches no result.
kernel void list_due(global const float* restrict strengths, global const uint* restrict places, uint count,
                     global uint* restrict listed, global uint* restrict rows,
                     global uint* restrict targets) {
  const uint row = get_global_id(0);
  if (row >= count || isinf(strengths[row])) return;
  const uint k = atomic_inc(listed);
  rows[k] = row;
  targets[k] = places[row];
}
