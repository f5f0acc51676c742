// Direct summation of the force and the jerk, for the Hermite integrator. The host defines JERKS.
#include "constants.h"
#include "real.h"
// Each of these headers needs those above it.
#include "per_lane.h"

#include "direct.h"

// The first arguments and `partials` are as in direct_gpu.cl, but the sources need no padding. `jerks` is
// laid out like `partials`. Dimension 0 runs over the targets, LANES for each work-item, and dimension 1 over
// the segments.
kernel void jerk_partials(DIRECT_PARAMETERS, global const real4* restrict velocity_residues,
                          global real4* restrict jerks) {
  const uint base = (uint)get_global_id(0) * LANES;
  if (base >= target_count) return;
  const uint segment = get_global_id(1) + (get_global_id(1) < gap.x ? 0 : gap.y);

  uint rows[LANES];
  for (uint t = 0; t < LANES; ++t) rows[t] = targets[first_target + min(base + t, target_count - 1)];
  lane at[4];
  lane motion[4];
  gather(sources, rows, at);
  gather(motions, rows, motion);
#ifdef EXTENDED
  lane residue[4];
  lane velocity_residue[4];
  gather(residues, rows, residue);
  gather(velocity_residues, rows, velocity_residue);
#endif
  lane sums[8];
#pragma unroll
  for (int k = 0; k < 8; ++k) sums[k] = 0;

  const uint end = min((segment + 1) * segment_length, source_count);
  for (uint j = segment * segment_length; j < end; ++j) {
    const real4 source = sources[j];
    const real4 moving = motions[j];
#define APART(axis, k) SEPARATION(source.axis, residues[j].axis, at[k], residue[k])
#define DRIFT(axis, k) SEPARATION(moving.axis, velocity_residues[j].axis, motion[k], velocity_residue[k])
    const lane d[3] = {APART(x, 0), APART(y, 1), APART(z, 2)};
    const lane v[3] = {DRIFT(x, 0), DRIFT(y, 1), DRIFT(z, 2)};
    add_pair(d, v, source.w, max(motion[3], (lane)moving.w), IF_OTHER(rows, j), sums, sums + 4);
  }
  scatter(sums, target_count - base, partials + segment * target_count + base);
  scatter(sums + 4, target_count - base, jerks + segment * target_count + base);
}
