#include "constants.h"
#include "real.h"

// The pull of one segment of the sources on each target.
//
// Dimension 0 runs over targets, GPU_TARGETS_PER_ITEM to an item; dimension 1 runs over segments, but for
// gap.y of them from gap.x. A group reads each tile of sources into local memory once.
// partials[segment][target] receives the acceleration and, if WITH_POTENTIAL is defined, the depth of the
// potential, both without G.
kernel __attribute__((reqd_work_group_size(GPU_GROUP_SIZE, 1, 1))) void direct_partials(
    global const real4* restrict sources, uint padded_count, uint segment_length, uint2 gap,
    global const uint* restrict targets, uint first_target, uint target_count, real softening_squared,
    global real4* restrict partials) {
  local real4 tile[SOURCE_TILE];
  const uint lane = get_local_id(0);
  const uint base = (uint)get_group_id(0) * GPU_GROUP_SIZE * GPU_TARGETS_PER_ITEM + lane;
  const uint segment = get_group_id(1) + (get_group_id(1) < gap.x ? 0 : gap.y);

  uint row[GPU_TARGETS_PER_ITEM];
  real3 at[GPU_TARGETS_PER_ITEM];
  real4 sum[GPU_TARGETS_PER_ITEM];
#pragma unroll
  for (int t = 0; t < GPU_TARGETS_PER_ITEM; ++t) {
    row[t] = targets[first_target + min(base + t * GPU_GROUP_SIZE, target_count - 1)];
    at[t] = sources[row[t]].xyz;
    sum[t] = 0;
  }

  const uint end = min((segment + 1) * segment_length, padded_count);
  for (uint start = segment * segment_length; start < end; start += SOURCE_TILE) {
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
    for (int i = 0; i < SOURCE_TILE; i += GPU_GROUP_SIZE) tile[i + lane] = sources[start + i + lane];
    barrier(CLK_LOCAL_MEM_FENCE);

#pragma unroll UNROLL
    for (int j = 0; j < SOURCE_TILE; ++j) {
      const real4 source = tile[j];
#pragma unroll
      for (int t = 0; t < GPU_TARGETS_PER_ITEM; ++t) {
        const real3 d = source.xyz - at[t];
        const real squared = MULADD(d.z, d.z, MULADD(d.y, d.y, MULADD(d.x, d.x, softening_squared)));
        const real inverse = inverse_root(squared);
        const real pull = inverse * inverse * inverse * source.w;
        sum[t].x = MULADD(pull, d.x, sum[t].x);
        sum[t].y = MULADD(pull, d.y, sum[t].y);
        sum[t].z = MULADD(pull, d.z, sum[t].z);
#ifdef WITH_POTENTIAL
        if (start + j != row[t] && squared > SOFTENING_FLOOR) sum[t].w = MULADD(source.w, inverse, sum[t].w);
#endif
      }
    }
  }

  // Keeping `segment` through the loop instead of finding it again costs 6% on an H200.
  partials += (end - 1) / segment_length * target_count;
#pragma unroll
  for (int t = 0; t < GPU_TARGETS_PER_ITEM; ++t) {
    const uint target = base + t * GPU_GROUP_SIZE;
    if (target < target_count) partials[target] = sum[t];
  }
}
