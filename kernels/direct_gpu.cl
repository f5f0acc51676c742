#include "constants.h"
#include "real.h"

typedef real lane;
#define LANE_INVERSE_ROOT inverse_root
// Depends on all of the above.
#include "direct.h"

// The pull of one segment of the sources on each target.
//
// Dimension 0 runs over targets, GPU_TARGETS_PER_ITEM to an item; dimension 1 runs over segments, but for
// gap.y of them from gap.x. The count of sources includes their padding. A group reads each tile of sources
// into local memory once. partials[segment][target] receives the acceleration and, if WITH_POTENTIAL is
// defined, the depth of the potential, both without G.
kernel __attribute__((reqd_work_group_size(GPU_GROUP_SIZE, 1, 1))) void direct_partials(DIRECT_PARAMETERS) {
  local real4 tile[SOURCE_TILE];
#ifdef EXTENDED
  local real4 tile_residues[SOURCE_TILE];
#endif
#ifdef MIXED
  local real tile_softenings[SOURCE_TILE];
#endif
  const uint id = get_local_id(0);
  const uint base = (uint)get_group_id(0) * GPU_GROUP_SIZE * GPU_TARGETS_PER_ITEM + id;
  const uint segment = get_group_id(1) + (get_group_id(1) < gap.x ? 0 : gap.y);

  uint row[GPU_TARGETS_PER_ITEM];
  real3 at[GPU_TARGETS_PER_ITEM];
  real3 residue[GPU_TARGETS_PER_ITEM];
  real softening[GPU_TARGETS_PER_ITEM];
  real sum[GPU_TARGETS_PER_ITEM][4];
#pragma unroll
  for (int t = 0; t < GPU_TARGETS_PER_ITEM; ++t) {
    row[t] = targets[first_target + min(base + t * GPU_GROUP_SIZE, target_count - 1)];
    at[t] = sources[row[t]].xyz;
    residue[t] = RESIDUE_IN(residues, row[t]).xyz;
    softening[t] = softening_in(motions, row[t], softening_squared);
    sum[t][0] = sum[t][1] = sum[t][2] = sum[t][3] = 0;
  }

  const uint end = min((segment + 1) * segment_length, source_count);
  for (uint start = segment * segment_length; start < end; start += SOURCE_TILE) {
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < SOURCE_TILE; i += GPU_GROUP_SIZE) {
      tile[i + id] = sources[start + i + id];
#ifdef EXTENDED
      tile_residues[i + id] = residues[start + i + id];
#endif
#ifdef MIXED
      tile_softenings[i + id] = softening_in(motions, start + i + id, softening_squared);
#endif
    }
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll UNROLL
    for (int j = 0; j < SOURCE_TILE; ++j) {
      const real4 source = tile[j];
#pragma unroll
      for (int t = 0; t < GPU_TARGETS_PER_ITEM; ++t) {
        const real3 apart = SEPARATION(source.xyz, tile_residues[j].xyz, at[t], residue[t]);
        const real d[3] = {apart.x, apart.y, apart.z};
        const real depth =
            add_pull(d, source.w, SOFTENING_WITH(softening[t], tile_softenings[j]), true, true, sum[t]);
#ifdef WITH_POTENTIAL
        if (start + j != row[t]) sum[t][3] += depth;
#endif
      }
    }
  }

  // Keeping `segment` through the loop instead of finding it again costs 6% on an H200.
  partials += (end - 1) / segment_length * target_count;
#pragma unroll
  for (int t = 0; t < GPU_TARGETS_PER_ITEM; ++t) {
    const uint target = base + t * GPU_GROUP_SIZE;
    if (target < target_count) partials[target] = (real4)(sum[t][0], sum[t][1], sum[t][2], sum[t][3]);
  }
}
