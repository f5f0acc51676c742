// Maps a worker's rows to the direct solver's sources and targets. places[row] is a row's index among the
// sources.
#include "constants.h"
#include "images.h"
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

// Repeats the first `block` rows of a column for each further image of a periodic box. They are `moved` there
// if they are positions. Dimension 0 runs over the rows, and dimension 1 over the images from 1.
kernel void place_images(global real4* placed, uint block, uint moved) {
  const uint row = get_global_id(0);
  const uint image = get_global_id(1) + 1;
  if (row >= block) return;
  const float3 offset = image_offset(moved ? image : 0);
  placed[(size_t)image * block + row] = placed[row] + (real4)(offset.x, offset.y, offset.z, 0);
}
