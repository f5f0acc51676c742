#include "real.h"

// Finds the particles whose input indices are in the sorted list `wanted`. picked[5 k] receives the position
// of the kth, and the next entries its acceleration with its softening, and its velocity with its smoothing
// length. If the state is `extended`, the residues of its position and velocity follow. found[k] receives its
// row plus 1. Only `wide` indices have high words. One work item handles one row.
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
  found[k] = row + 1;
}

// Copies the position and mass of each particle whose input index is a multiple of `stride` to picked[index /
// stride]. If the state is `extended`, its residue goes to the same place of `picked_residues`. One work item
// handles one row.
kernel void pick_strided(global const uint2* restrict labels, uint wide,
                         global const uint* restrict index_highs, global const real4* restrict positions,
                         uint extended, global const real4* restrict residues, uint count, uint stride,
                         global real4* restrict picked, global real4* restrict picked_residues) {
  const uint row = get_global_id(0);
  if (row >= count) return;
  const ulong index = upsample(wide ? index_highs[row] : 0U, labels[row].x);
  if (index % stride != 0) return;
  picked[index / stride] = positions[row];
  if (extended) picked_residues[index / stride] = residues[row];
}
