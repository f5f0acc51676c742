// The two halves of a prefix sum. One item a chunk of SCAN_CHUNK values; buffers hold whole chunks.
#include "constants.h"

static inline uint4 values_at(global const uint4* values, uint quad, uint count) {
  return select((uint4)0, values[quad], 4 * quad + (uint4)(0, 1, 2, 3) < count);
}

kernel void sum_chunks(global const uint4* restrict values, uint count, global uint* restrict sums) {
  const uint chunk = get_global_id(0);
  if (chunk * SCAN_CHUNK >= count) return;
  uint4 sum = 0;
#pragma unroll
  for (uint k = 0; k < SCAN_CHUNK / 4; ++k) sum += values_at(values, chunk * (SCAN_CHUNK / 4) + k, count);
  sums[chunk] = sum.x + sum.y + sum.z + sum.w;
}

// Replaces each value by the sum up to and including it, given the same for the chunks' sums.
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
