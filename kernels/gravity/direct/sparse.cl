// The rows of a substep in which few particles are due.
#include "real.h"
// Depends on real.h.
#include "extended.h"

// Writes three quads for each of those, in any order: its position and strength; the residue of its position
// and its softening; its row.
kernel void list_targets(global const float* restrict strengths, global const float4* restrict positions,
                         global const float4* restrict residues, global const float4* restrict velocities,
                         uint count, global uint* restrict listed, global float4* restrict targets) {
  const uint row = get_global_id(0);
  if (row >= count || isinf(strengths[row])) return;
  const uint k = atomic_inc(listed);
  targets[3 * k] = (float4)(positions[row].xyz, strengths[row]);
  targets[3 * k + 1] = (float4)(RESIDUE_IN(residues, row).xyz, velocities[row].w);
  targets[3 * k + 2] = as_float4((uint4)row);
}

kernel void deliver_to_targets(global const uint4* restrict targets, global const float4* restrict found,
                               uint count, global float4* restrict forces) {
  const uint k = get_global_id(0);
  if (k < count) forces[targets[3 * k + 2].x] = found[k];
}
