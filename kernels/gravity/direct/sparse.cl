// Gathers the targets of a substep in which few particles need forces, and scatters their results.
#include "real.h"
// This header needs real.h.
#include "extended.h"

// Lists the rows with a finite acceleration size, in any order, and counts them in `listed`. Each gets three
// quads: its position and that size; the residue of its position and its softening; and its row. One
// work-item takes each row.
kernel void list_targets(global const float* restrict acceleration_sizes,
                         global const float4* restrict positions, global const float4* restrict residues,
                         global const float4* restrict velocities, uint count, global uint* restrict listed,
                         global float4* restrict targets) {
  const uint row = get_global_id(0);
  if (row >= count || isinf(acceleration_sizes[row])) return;
  const uint k = atomic_inc(listed);
  targets[3 * k] = (float4)(positions[row].xyz, acceleration_sizes[row]);
  targets[3 * k + 1] = (float4)(RESIDUE_IN(residues, row).xyz, velocities[row].w);
  targets[3 * k + 2] = as_float4((uint4)row);
}

// Writes found[k] to the row of target k. One work-item takes each target.
kernel void scatter_forces(global const uint4* restrict targets, global const float4* restrict found,
                           uint count, global float4* restrict forces) {
  const uint k = get_global_id(0);
  if (k < count) forces[targets[3 * k + 2].x] = found[k];
}
