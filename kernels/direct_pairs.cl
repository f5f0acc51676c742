// Direct summation with each particle's own softening, either kernel, and with JERKS the jerk too. The
// arguments and the result are those of direct_gpu.cl. `motions` holds the velocity and the softening of each
// row of the sources, and `jerks` is laid out as `partials`.
//
// An item takes one target, or with VECTORS one for each lane.
#include "constants.h"
#include "real.h"

#ifdef VECTORS
// Depends on real.h.
#include "lanes.h"
typedef reals lane;
#define LANE_INVERSE_ROOT inverse_roots
#define LOAD(column) vload16(0, column)
#define STORE(value, column) vstore16(value, 0, column)
#define IF_OTHER(rows, row) select((lane)0, (lane)1, LANE_MASK(LOAD(rows) != row))
#else
enum { LANES = 1 };
typedef real lane;
#define LANE_INVERSE_ROOT inverse_root
#define LOAD(column) column[0]
#define STORE(value, column) column[0] = value
#define IF_OTHER(rows, row) (rows[0] != row ? 1 : 0)
#endif
// Depends on all of the above.
#include "pair.h"

kernel void pair_partials(global const real4* restrict sources, uint source_count, uint segment_length,
                          uint2 gap, global const uint* restrict targets, uint first_target,
                          uint target_count, global const real4* restrict motions,
                          global real4* restrict partials, global real4* restrict jerks) {
  const uint base = (uint)get_global_id(0) * LANES;
  if (base >= target_count) return;
  const uint segment = get_global_id(1) + (get_global_id(1) < gap.x ? 0 : gap.y);

  uint rows[LANES];
  real columns[7][LANES];
  for (uint t = 0; t < LANES; ++t) {
    rows[t] = targets[first_target + min(base + t, target_count - 1)];
#pragma unroll
    for (int k = 0; k < 7; ++k)
      columns[k][t] =
          ((global const real*)(k < 3 ? sources + rows[t] : motions + rows[t]))[k < 3 ? k : k - 3];
  }
  lane own[7];
  lane sums[7];
#pragma unroll
  for (int k = 0; k < 7; ++k) {
    own[k] = LOAD(columns[k]);
    sums[k] = 0;
  }

  const uint end = min((segment + 1) * segment_length, source_count);
  for (uint j = segment * segment_length; j < end; ++j) {
    const real4 source = sources[j];
    const real4 motion = motions[j];
    const lane d[3] = {source.x - own[0], source.y - own[1], source.z - own[2]};
    const lane v[3] = {motion.x - own[3], motion.y - own[4], motion.z - own[5]};
    add_pair(d, v, source.w, max(own[6], (lane)motion.w), IF_OTHER(rows, j), sums, sums + 4);
  }

#pragma unroll
  for (int k = 0; k < 7; ++k) STORE(sums[k], columns[k]);
  for (uint t = 0; t < LANES && base + t < target_count; ++t) {
    const uint place = segment * target_count + base + t;
    partials[place] = (real4)(columns[0][t], columns[1][t], columns[2][t], columns[3][t]);
#ifdef JERKS
    jerks[place] = (real4)(columns[4][t], columns[5][t], columns[6][t], 0);
#endif
  }
}
