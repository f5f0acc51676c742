#include "real.h"

// Finds the particles whose input indices are in the sorted list `wanted`. picked[5 k] receives the position
// of the kth, and the next entries its acceleration with its softening, and its velocity with its smoothing
// length. If the state is `extended`, the residues of its position and velocity follow. Only `wide` indices
// have high words. One work item handles one row.
kernel void pick(global const uint2* restrict labels, uint wide, global const uint* restrict index_highs,
                 global const real4* restrict positions, global const real4* restrict forces,
                 global const real4* restrict velocities, global const float* restrict lengths, uint extended,
                 global const real4* restrict residues, global const real4* restrict velocity_residues,
                 uint count, global const ulong* restrict wanted, uint wanted_count,
                 global real4* restrict picked, global uint* restrict found) {
  const uint row = get_global_id(0);
  if (row >= count) return;
  const ulong index = upsample(wide ? index_highs[row] : 0U, labels[row].x);
  uint k = 0;
  for (uint end = wanted_count; k + 1 < end;) {
    const uint middle = (k + end) / 2;
    if (wanted[middle] <= index) {
      k = middle;
    } else {
      end = middle;
    }
  }
  if (wanted[k] != index) return;
  picked[5 * k] = positions[row];
  picked[5 * k + 1] = (real4)(forces[row].xyz, velocities[row].w);
  picked[5 * k + 2] = (real4)(velocities[row].xyz, lengths[row]);
  if (extended) {
    picked[5 * k + 3] = residues[row];
    picked[5 * k + 4] = velocity_residues[row];
  }
  found[k] = 1;
}
