// An inclusive prefix sum, by reduce-then-scan. The host scans the chunks' sums with the same two kernels.
//
// Buffers must hold whole chunks of SCAN_CHUNK values. Values beyond `count` are read as 0, and may be
// overwritten.
#include "constants.h"

static inline uint4 values_at(global const uint4* values, uint quad, uint count) {
  return select((uint4)0, values[quad], 4 * quad + (uint4)(0, 1, 2, 3) < count);
}

// Writes the sum of each chunk to `sums`. One work-item takes each chunk.
kernel void sum_chunks(global const uint4* restrict values, uint count, global uint* restrict sums) {
  const uint chunk = get_global_id(0);
  if (chunk * SCAN_CHUNK >= count) return;
  uint4 sum = 0;
#pragma unroll
  for (uint k = 0; k < SCAN_CHUNK / 4; ++k) sum += values_at(values, chunk * (SCAN_CHUNK / 4) + k, count);
  sums[chunk] = sum.x + sum.y + sum.z + sum.w;
}

// Replaces each value by the sum up to and including it, given the prefix sum of the chunks' sums. One
// work-item takes each chunk.
kernel void scan_chunks(global uint4* restrict values, uint count, global const uint* restrict scanned_sums) {
  const uint chunk = get_global_id(0);
  if (chunk * SCAN_CHUNK >= count) return;
  uint sum = chunk > 0 ? scanned_sums[chunk - 1] : 0;
#pragma unroll
  for (uint k = 0; k < SCAN_CHUNK / 4; ++k) {
    uint4 four = values_at(values, chunk * (SCAN_CHUNK / 4) + k, count);
    four.x += sum;
    four.y += four.x;
    four.z += four.y;
    four.w += four.z;
    sum = four.w;
    values[chunk * (SCAN_CHUNK / 4) + k] = four;
  }
}
