#include "constants.h"
#include "real.h"
// Depends on real.h.
#include "lanes.h"

enum { VECTORS = CPU_TARGETS_PER_ITEM / LANES };

// The pull of one segment of the sources on each target, with the arguments and result of direct_gpu.cl, but
// with no padding.
//
// An item keeps CPU_TARGETS_PER_ITEM targets in the lanes of its vectors and broadcasts one source at a time,
// so each target's sum runs in source order whichever lane holds it.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void direct_partials(
    global const real4* restrict sources, uint source_count, uint segment_length, uint2 gap,
    global const uint* restrict targets, uint first_target, uint target_count, real softening_squared,
    global real4* restrict partials) {
  const uint base = (uint)get_global_id(0) * CPU_TARGETS_PER_ITEM;
  const uint segment = get_global_id(1) + (get_global_id(1) < gap.x ? 0 : gap.y);

  uint rows[CPU_TARGETS_PER_ITEM];
  real columns[4][CPU_TARGETS_PER_ITEM];
  for (uint t = 0; t < CPU_TARGETS_PER_ITEM; ++t) {
    rows[t] = targets[first_target + min(base + t, target_count - 1)];
    const real4 target = sources[rows[t]];
    columns[0][t] = target.x;
    columns[1][t] = target.y;
    columns[2][t] = target.z;
  }

  reals x[VECTORS], y[VECTORS], z[VECTORS], ax[VECTORS], ay[VECTORS], az[VECTORS], depth[VECTORS];
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) {
    x[v] = vload16(v, columns[0]);
    y[v] = vload16(v, columns[1]);
    z[v] = vload16(v, columns[2]);
    ax[v] = ay[v] = az[v] = depth[v] = 0;
  }

  const uint end = min((segment + 1) * segment_length, source_count);
  for (uint j = segment * segment_length; j < end; ++j) {
    global const real* source = (global const real*)(sources + j);
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) {
      const reals dx = source[0] - x[v];
      const reals dy = source[1] - y[v];
      const reals dz = source[2] - z[v];
      const reals squared = MULADD(dz, dz, MULADD(dy, dy, MULADD(dx, dx, (reals)softening_squared)));
      const reals pull = scaled_inverse_cube(squared, source[3]);
      ax[v] = MULADD(pull, dx, ax[v]);
      ay[v] = MULADD(pull, dy, ay[v]);
      az[v] = MULADD(pull, dz, az[v]);
#ifdef WITH_POTENTIAL
      const reals deeper = MULADD((reals)source[3], inverse_roots(squared), depth[v]);
      depth[v] =
          select(depth[v], deeper, LANE_MASK(vload16(v, rows) != j) & (squared > (real)SOFTENING_FLOOR));
#endif
    }
  }

#pragma unroll
  for (int v = 0; v < VECTORS; ++v) {
    vstore16(ax[v] * (real)INVERSE_CUBE_FACTOR, v, columns[0]);
    vstore16(ay[v] * (real)INVERSE_CUBE_FACTOR, v, columns[1]);
    vstore16(az[v] * (real)INVERSE_CUBE_FACTOR, v, columns[2]);
    vstore16(depth[v], v, columns[3]);
  }
  for (uint t = 0; t < CPU_TARGETS_PER_ITEM && base + t < target_count; ++t) {
    partials[segment * target_count + base + t] =
        (real4)(columns[0][t], columns[1][t], columns[2][t], columns[3][t]);
  }
}
