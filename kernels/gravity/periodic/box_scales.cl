// Applies to a shard's rows the scales of a periodic box that change as it evolves. One work-item takes each
// row.
#include "real.h"

// Gives every row the typical size of an acceleration, which sets the error that the tree may make. In a
// `partial` evaluation, a row that is not due keeps its infinite one.
kernel void set_acceleration_sizes(global float* restrict sizes, uint count, uint partial, float typical) {
  const uint row = get_global_id(0);
  if (row < count && !(partial && isinf(sizes[row]))) sizes[row] = typical;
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
