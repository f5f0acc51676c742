// An inclusive prefix sum, by reduce-then-scan. The host scans the chunks' sums with the same kernels.
//
// Buffers must hold whole chunks of SCAN_CHUNK values. Values beyond `count` are read as 0, and may be
// overwritten.
#include "constants.h"

static inline uint4 values_at(global const uint4* values, uint quad, uint count) {
  return select((uint4)0, values[quad], 4 * quad + (uint4)(0, 1, 2, 3) < count);
}

static inline uint sum_of_chunk(global const uint4* values, uint count, uint chunk) {
  uint4 sum = 0;
#pragma unroll
  for (uint k = 0; k < SCAN_CHUNK / 4; ++k) sum += values_at(values, chunk * (SCAN_CHUNK / 4) + k, count);
  return sum.x + sum.y + sum.z + sum.w;
}

// Replaces each value of a chunk by the sum up to and including it, given the `sum` of the chunks before.
static inline void scan_chunk(global uint4* values, uint count, uint chunk, uint sum) {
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

// Writes the sum of each chunk to `sums`. One work-item takes each chunk.
kernel void sum_chunks(global const uint4* restrict values, uint count, global uint* restrict sums) {
  const uint chunk = get_global_id(0);
  if (chunk * SCAN_CHUNK < count) sums[chunk] = sum_of_chunk(values, count, chunk);
}

// Finishes the prefix sum, given that of the chunks' sums. One work-item takes each chunk.
kernel void scan_chunks(global uint4* restrict values, uint count, global const uint* restrict scanned_sums) {
  const uint chunk = get_global_id(0);
  if (chunk * SCAN_CHUNK < count) scan_chunk(values, count, chunk, chunk > 0 ? scanned_sums[chunk - 1] : 0);
}

// Does the whole prefix sum of up to SCAN_GROUP_SIZE chunks in one work-group, which saves launches.
kernel __attribute__((reqd_work_group_size(SCAN_GROUP_SIZE, 1, 1))) void scan_few(global uint4* values,
                                                                                  uint count) {
  local uint4 sums[SCAN_GROUP_SIZE / 4];
  const uint chunk = get_local_id(0);
  const bool used = chunk * SCAN_CHUNK < count;
  ((local uint*)sums)[chunk] = used ? sum_of_chunk(values, count, chunk) : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (!used) return;
  uint4 before = 0;
  for (uint quad = 0; 4 * quad < chunk; ++quad)
    before += select((uint4)0, sums[quad], 4 * quad + (uint4)(0, 1, 2, 3) < chunk);
  scan_chunk(values, count, chunk, before.x + before.y + before.z + before.w);
}
