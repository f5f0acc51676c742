// Applies to a shard's rows the scales of a periodic box that change as it evolves. One work-item takes each
// row.
#include "box_sizes.h"
#include "real.h"

// Replaces the size of each last acceleration by that for its errors. Unless they are `known`, all get the
// typical one.
kernel void set_acceleration_sizes(global float* restrict sizes, uint count, uint known, float2 limits) {
  const uint row = get_global_id(0);
  if (row < count) sizes[row] = size_for_errors(known ? sizes[row] : 0, limits);
}

// Multiplies the softenings by a ratio. One that comes within rounding of any of the tree's `levels` is set
// to that, since the tree is slower for softenings between them.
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
