// The CPU form of direct summation. direct.h says why its result does not depend on the split.
#include "constants.h"
#include "real.h"
// This header needs real.h.
#include "lanes.h"

typedef reals lane;
#define LANE_INVERSE_ROOT inverse_roots
// This header needs all of the above.
#include "direct.h"

// The sixteen registers of AVX2 hold only one vector of targets and their sums.
#if defined(__AVX2__) && !defined(__AVX512F__)
enum { VECTORS = 1 };
#else
enum { VECTORS = CPU_TARGETS_PER_ITEM / LANES };
#endif
enum { AT_ONCE = VECTORS * LANES };

// Keeps the targets from `base` in the lanes of its vectors and broadcasts one source at a time, so each
// target's sum runs in source order whichever lane holds it.
INLINE void sum_segment(DIRECT_PARAMETERS, uint base, uint segment) {
  uint rows[AT_ONCE];
  real columns[7][AT_ONCE];
  for (uint t = 0; t < AT_ONCE; ++t) {
    rows[t] = targets[first_target + min(base + t, target_count - 1)];
    const real4 target = sources[rows[t]];
    const real4 residue = RESIDUE_IN(residues, rows[t]);
    const real own[7] = {target.x,
                         target.y,
                         target.z,
                         residue.x,
                         residue.y,
                         residue.z,
                         softening_in(motions, rows[t], softening_squared)};
#pragma unroll
    for (int k = 0; k < 7; ++k) columns[k][t] = own[k];
  }

  reals own[VECTORS][7];
  reals sum[VECTORS][4];
#pragma unroll
  for (int v = 0; v < VECTORS; ++v) {
#pragma unroll
    for (int k = 0; k < 7; ++k) own[v][k] = vload16(v, columns[k]);
#ifndef MIXED
    own[v][6] = prepared_softening(softening_squared);
#endif
    sum[v][0] = sum[v][1] = sum[v][2] = sum[v][3] = 0;
  }

  const uint end = min((segment + 1) * segment_length, source_count);
  for (uint j = segment * segment_length; j < end; ++j) {
    global const real* source = (global const real*)(sources + j);
#pragma unroll
    for (int v = 0; v < VECTORS; ++v) {
      reals d[3];
#pragma unroll
      for (int axis = 0; axis < 3; ++axis)
        d[axis] = SEPARATION(source[axis], ((global const real*)(residues + j))[axis], own[v][axis],
                             own[v][3 + axis]);
      const reals softening = SOFTENING_WITH(own[v][6], softening_in(motions, j, softening_squared));
#ifdef SPLINE
      const reals depth = p2p(d, (lane)source[3], softening, true, SELDOM_WITHIN_REACH, sum[v]);
#else
      const reals squared = softened_squares(d, softening);
      const reals force_factor = scaled_inverse_cube(squared, source[3]);
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) sum[v][axis] = MULADD(force_factor, d[axis], sum[v][axis]);
      const reals depth = squared > (real)SOFTENING_FLOOR ? source[3] * inverse_roots(squared) : (reals)0;
#endif
#ifdef WITH_POTENTIAL
      sum[v][3] += select((reals)0, depth, LANE_MASK(vload16(v, rows) != j));
#endif
    }
  }

#pragma unroll
  for (int v = 0; v < VECTORS; ++v) {
#ifndef SPLINE
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) sum[v][axis] *= (real)INVERSE_CUBE_FACTOR;
#endif
#pragma unroll
    for (int k = 0; k < 4; ++k) vstore16(sum[v][k], v, columns[k]);
  }
  for (uint t = 0; t < AT_ONCE && base + t < target_count; ++t) {
    partials[segment * target_count + base + t] =
        (real4)(columns[0][t], columns[1][t], columns[2][t], columns[3][t]);
  }
}

// Sums the force from one segment of the sources on each target. The arguments, dimensions and result are
// those of direct_gpu.cl, but the sources need no padding, and there is never a gap. A work-item takes
// CPU_TARGETS_PER_ITEM targets.
kernel __attribute__((reqd_work_group_size(1, 1, 1))) void direct_partials(DIRECT_PARAMETERS) {
  const uint first = (uint)get_global_id(0) * CPU_TARGETS_PER_ITEM;
  for (uint base = first; base < min(first + CPU_TARGETS_PER_ITEM, target_count); base += AT_ONCE)
    sum_segment(sources, source_count, segment_length, gap, targets, first_target, target_count,
                softening_squared, motions, residues, partials, base, get_global_id(1));
}
