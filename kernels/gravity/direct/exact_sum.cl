// Direct summation for a few targets in 64-bit fixed point, so that no order or split of the sources can
// change the result. Each target has a scale, which is about the size of its acceleration. The host defines
// UNITS, the integer that stands for an acceleration of that size.
#include "constants.h"
#include "real.h"

#ifdef VECTORS
// This header needs real.h.
#include "lanes.h"
typedef float16 lane;
typedef ulong16 counter;
#define LANE_INVERSE_ROOT inverse_roots
#define COUNT(x) as_ulong16(convert_long16(x))
#else
typedef float lane;
typedef ulong counter;
#define LANE_INVERSE_ROOT inverse_root
#define COUNT(x) as_ulong(convert_long(x))
#endif
// These headers need all of the above.
#include "extended.h"
#include "images.h"
#include "pair.h"

// Adds the accelerations from the `count` sources from `first`, without G, to sums[segment][axis][target].
// The eight rows of targets[8][width] are x, y, z, 1 over the scale, the softening, and the residues of x, y
// and z.
//
// Dimension 0 runs over the width, with one target in each lane. Dimension 1 runs over segments, which divide
// the sources among them.
kernel void sum_accelerations(global const float4* restrict sources, global const float4* restrict velocities,
                              global const float4* restrict residues, uint first, uint count,
                              global const lane* restrict targets, uint width, float softening_squared,
                              global counter* restrict sums) {
  const uint target = get_global_id(0);
  if (target >= width) return;
  const lane inverse_scale = targets[3 * width + target];
  const uint length = (count - 1) / get_global_size(1) + 1;
  const uint begin = get_global_id(1) * length;
  counter sum[3] = {(counter)0, (counter)0, (counter)0};
  for (uint image = 0; image < IMAGES; ++image) {
    const float3 offset = image_offset(image);
    const lane at[3] = {targets[target] - offset.x, targets[width + target] - offset.y,
                        targets[2 * width + target] - offset.z};
#ifndef VECTORS
#pragma unroll 4
#endif
    for (uint j = begin; j < min(begin + length, count); ++j) {
      const float4 source = sources[first + j];
#define APART(axis, k) \
  SEPARATION(source.axis, residues[first + j].axis, at[k], targets[(5 + k) * width + target])
      const lane d[3] = {APART(x, 0), APART(y, 1), APART(z, 2)};
#if defined(MIXED) || defined(SPLINE)
      const Pair pair = pair_at(MULADD(d[2], d[2], MULADD(d[1], d[1], d[0] * d[0])),
                                max(targets[4 * width + target], (lane)velocities[first + j].w));
#pragma unroll
      for (int axis = 0; axis < 3; ++axis)
        sum[axis] +=
            COUNT(clamp(pair.force_factor * d[axis] * source.w * inverse_scale * UNITS, -0x1p62F, 0x1p62F));
#else
      const lane inverse = LANE_INVERSE_ROOT(
          MULADD(d[2], d[2], MULADD(d[1], d[1], MULADD(d[0], d[0], (lane)softening_squared))));
      // The limit keeps every term in range. Sums may wrap around on the way.
      const lane size = min(inverse * inverse * source.w * inverse_scale * UNITS, 0x1p62F) * inverse;
#pragma unroll
      for (int axis = 0; axis < 3; ++axis) sum[axis] += COUNT(size * d[axis]);
#endif
    }
  }
#pragma unroll
  for (int axis = 0; axis < 3; ++axis) sums[(get_global_id(1) * 3 + axis) * width + target] += sum[axis];
}
