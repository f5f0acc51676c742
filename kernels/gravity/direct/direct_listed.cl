// Direct summation for a list of targets that may be very short, as in a substep of block steps. With JERKS
// it also gives the jerks, and serves every evaluation of the Hermite integrator.
//
// A task is one segment of the sources and one batch of targets. On a GPU, the work-items of a group all have
// the same targets and take turns through the segment, so that even one target keeps many of them busy. On a
// CPU, one work-item has a target in each lane.
#include "constants.h"
#include "real.h"
// Each of these headers needs those above it.
#include "per_lane.h"

#include "direct.h"

#ifdef VECTORS
enum { GROUP = 1, SETS = 1 };
#else
enum { GROUP = LISTED_GROUP_SIZE, SETS = LISTED_TARGETS_PER_GROUP };
#endif

#ifdef JERKS
enum { SUMS = 8 };
#else
enum { SUMS = 4 };
#endif

typedef struct {
  uint rows[LANES];
  lane at[4];
  lane motion[4];  // The velocity and the softening.
  lane residue[4];
  lane velocity_residue[4];
  lane sums[8];  // The force, and then the jerk.
} Targets;

INLINE real4 motion_in(global const real4* motions, uint row, real softening) {
#if defined(JERKS) || defined(MIXED)
  return motions[row];
#else
  return (real4)(0, 0, 0, softening);
#endif
}

// The first arguments and `partials` are as in direct_gpu.cl, but the sources need no padding, and `jerks` is
// laid out like `partials`. Any number of work-groups share the tasks of `segments` segments.
//
// If the targets were `listed` on the device, there are *list_length of them, and target k has the row
// targets[list[k]] among the sources.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void listed_partials(
    DIRECT_PARAMETERS, global const real4* restrict velocity_residues, global real4* restrict jerks,
    real softening, uint segments, uint listed, global const uint* restrict list,
    global const uint* restrict list_length) {
#ifndef VECTORS
  local real table[SETS * SUMS][GROUP + 1];  // The rows are padded, to spread them over the banks.
#endif
  const uint id = get_local_id(0);
  if (listed) target_count = *list_length;
  const uint batches = (target_count + SETS * LANES - 1) / (SETS * LANES);
  for (uint task = get_group_id(0); task < batches * segments; task += get_num_groups(0)) {
    const uint base = task % batches * (SETS * LANES);
    const uint segment = task / batches + (task / batches < gap.x ? 0 : gap.y);

    Targets own[SETS];
#pragma unroll
    for (int s = 0; s < SETS; ++s) {
      for (uint t = 0; t < LANES; ++t) {
        const uint target = first_target + min(base + s * LANES + t, target_count - 1);
        own[s].rows[t] = targets[listed ? list[target] : target];
      }
      gather(sources, own[s].rows, own[s].at);
#if defined(JERKS) || defined(MIXED)
      gather(motions, own[s].rows, own[s].motion);
#else
      own[s].motion[0] = own[s].motion[1] = own[s].motion[2] = 0;
      own[s].motion[3] = softening;
#endif
#ifdef EXTENDED
      gather(residues, own[s].rows, own[s].residue);
#ifdef JERKS
      gather(velocity_residues, own[s].rows, own[s].velocity_residue);
#endif
#endif
#pragma unroll
      for (int k = 0; k < 8; ++k) own[s].sums[k] = 0;
    }

    const uint end = min((segment + 1) * segment_length, source_count);
    for (uint j = segment * segment_length + id; j < end; j += GROUP) {
      const real4 source = sources[j];
      const real4 moving = motion_in(motions, j, softening);
#define APART(axis, k) SEPARATION(source.axis, residues[j].axis, own[s].at[k], own[s].residue[k])
#define DRIFT(axis, k) \
  SEPARATION(moving.axis, velocity_residues[j].axis, own[s].motion[k], own[s].velocity_residue[k])
#pragma unroll
      for (int s = 0; s < SETS; ++s) {
        const lane d[3] = {APART(x, 0), APART(y, 1), APART(z, 2)};
#ifdef JERKS
        const lane v[3] = {DRIFT(x, 0), DRIFT(y, 1), DRIFT(z, 2)};
#else
        const lane* v = d;
#endif
        add_pair(d, v, source.w, max(own[s].motion[3], (lane)moving.w), IF_OTHER(own[s].rows, j), own[s].sums,
                 own[s].sums + 4);
      }
    }

    const uint first_out = segment * target_count + base;
#ifdef VECTORS
    scatter(own[0].sums, target_count - base, partials + first_out);
    if (SUMS > 4) scatter(own[0].sums + 4, target_count - base, jerks + first_out);
#else
#pragma unroll
    for (int n = 0; n < SETS * SUMS; ++n) table[n][id] = own[n / SUMS].sums[n % SUMS];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < SETS * SUMS && base + id / SUMS < target_count) {
      real total = 0;
#pragma unroll
      for (int k = 0; k < GROUP; ++k) total += table[id][k];
      ((global real*)((id % SUMS < 4 ? partials : jerks) + first_out + id / SUMS))[id % 4] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }
}
