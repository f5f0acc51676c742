// Smoothing lengths for runs with no tree. They come from the distances to the nearest particle in each of
// eight disjoint samples of the whole system, so they change continuously as the particles move.
#include "real.h"

// Copies the sampled rows into blocks of 16 x, 16 y and 16 z. One work-item takes each place in a block, and
// places past the sample's end are put at infinity.
kernel void arrange_sample(global const real4* restrict positions, global const uint* restrict rows,
                           uint sample, uint places, global float* restrict blocks) {
  const uint k = get_global_id(0);
  if (k >= places) return;
  const float4 position = k < sample ? convert_float4(positions[rows[k]]) : (float4)(INFINITY);
  global float* place = blocks + k / 16 * 48 + k % 16;
  place[0] = position.x;
  place[16] = position.y;
  place[32] = position.z;
}

// Writes the smoothing lengths of the rows from `first` up to `end`. Lanes k and k + 8 of all the blocks make
// up sample k. One work-item takes each row.
kernel void sample_spacings(global const real4* restrict positions, uint first, uint end,
                            global const float16* restrict blocks, uint block_count, float scale,
                            global float* restrict lengths) {
  const uint i = first + get_global_id(0);
  if (i >= end) return;
  const float4 at = convert_float4(positions[i]);
  // Squared distances are in the same order as their bits. Subtracting 1 makes a distance of 0, which is the
  // particle's to itself, the largest.
  uint16 nearest = UINT_MAX;
  for (uint block = 0; block < block_count; ++block) {
    const float16 x = blocks[3 * block] - at.x;
    const float16 y = blocks[3 * block + 1] - at.y;
    const float16 z = blocks[3 * block + 2] - at.z;
    nearest = min(nearest, as_uint16(MULADD(x, x, MULADD(y, y, z * z))) - 1);
  }
  float squares[8];
  vstore8(as_float8(min(nearest.lo, nearest.hi) + 1), 0, squares);
  float sum = 0;
  float found = 0;
  for (int k = 0; k < 8; ++k) {
    if (!(squares[k] > 0 && squares[k] < INFINITY)) continue;
    sum += sqrt(squares[k]);
    found += 1;
  }
  lengths[i] = found > 0 ? scale * sum / found : 0;
}
