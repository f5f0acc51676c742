// Lets one kernel serve both kinds of device: a work-item takes one target, or with VECTORS one in each of
// its sixteen lanes. Include real.h first.
#ifdef VECTORS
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

// Reads table[rows[t]] into lane t of out[0..3], one component in each.
INLINE void gather(global const real4* table, const uint* rows, lane* out) {
  real columns[4][LANES];
  for (uint t = 0; t < LANES; ++t) {
#pragma unroll
    for (int k = 0; k < 4; ++k) columns[k][t] = ((global const real*)(table + rows[t]))[k];
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) out[k] = LOAD(columns[k]);
}

// Writes lane t of values[0..3] to out[t], for each lane below `count`.
INLINE void scatter(const lane* values, uint count, global real4* out) {
  real columns[4][LANES];
#pragma unroll
  for (int k = 0; k < 4; ++k) STORE(values[k], columns[k]);
  for (uint t = 0; t < LANES && t < count; ++t)
    out[t] = (real4)(columns[0][t], columns[1][t], columns[2][t], columns[3][t]);
}
