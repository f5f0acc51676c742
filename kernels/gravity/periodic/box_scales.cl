// Applies to a shard's rows the scales of a periodic box that change as it evolves.
#include "box_sizes.h"
#include "real.h"

// Replaces the size of each last acceleration by that for its errors. Unless they are `known`, all get the
// typical one. One work-item takes four rows, so that enough reads are under way to fill the memory's bus.
kernel void set_acceleration_sizes(global float* restrict sizes, uint count, uint known, float2 limits) {
  const size_t first = get_group_id(0) * get_local_size(0) * 4 + get_local_id(0);
  float estimates[4];
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    const size_t row = first + k * get_local_size(0);
    estimates[k] = row >= count ? INFINITY : known ? sizes[row] : 0;
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    if (!isinf(estimates[k])) sizes[first + k * get_local_size(0)] = size_for_errors(estimates[k], limits);
  }
}

// Multiplies the softenings by a ratio. One that comes within rounding of any of the tree's `levels` is set
// to that, since the tree is slower for softenings between them. One work-item takes each row.
kernel void scale_softenings(global real4* restrict velocities, uint count, real ratio,
                             global const float* restrict levels, uint level_count) {
  const uint row = get_global_id(0);
  if (row >= count) return;
  real softening = velocities[row].w * ratio;
  for (uint k = 0; k < level_count; ++k) {
    if (fabs(softening - levels[k]) < 1e-5F * softening) softening = levels[k];
  }
  velocities[row] = (real4)(velocities[row].xyz, softening);
}
