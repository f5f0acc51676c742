// Direct summation on a GPU that computes each pair once, and gives its force to both particles.
//
// The particles form blocks, in a ring. Each block meets itself and the half of the ring that follows it. A
// task is one block and one run of those sources. Its sums are floats in a fixed order, and they are added to
// the particles' totals in 64-bit fixed point, so that neither the order of the tasks nor their division
// among workers changes a bit.
//
// Each particle has its own unit, about 2^-32 of its last acceleration, so any masses and lengths will do. A
// total that is too large or too small for that unit is found again by the one-sided sum.
//
// sums[4][count] holds the totals along x, y and z, and then the counts of terms that were too large.
#include "constants.h"
#include "real.h"

typedef float lane;
#define LANE_INVERSE_ROOT inverse_root
// This header needs all of the above.
#include "direct.h"

enum { GROUP = GPU_GROUP_SIZE, TARGETS = SYMMETRIC_BLOCK / GROUP };

// A particle has fewer than 2^17 terms, so its total cannot overflow while each is below this.
#define LARGEST_TERM 0x1p46F
// In a smaller total, rounding the terms to integers could cost more than single precision does.
#define LEAST_TOTAL 0x1p27F

// The biased exponent of a particle's last acceleration, without G.
INLINE uint exponent_of(float4 last_force, float inverse_constant) {
  const float size = fmax(fmax(fabs(last_force.x), fabs(last_force.y)), fabs(last_force.z));
  return clamp(as_uint(size * inverse_constant) >> 23, 40U, 250U);
}

#ifdef WIDE_ATOMICS
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define add_to_total atom_add
#else
INLINE void add_to_total(global ulong* total, ulong term) {
  const uint carry = atomic_add((global uint*)total, (uint)term) > ~(uint)term;
  atomic_add((global uint*)total + 1, (uint)(term >> 32) + carry);
}
#endif

INLINE void add_terms(global ulong* sums, uint count, uint row, const float* terms, uint exponent) {
  const float scale = as_float((254 + 32 - exponent) << 23);
  if (!((fabs(terms[0]) + fabs(terms[1]) + fabs(terms[2])) * scale < LARGEST_TERM)) {
    add_to_total(sums + 3 * count + row, 1UL);
    return;
  }
#pragma unroll
  for (int axis = 0; axis < 3; ++axis)
    add_to_total(sums + axis * count + row, as_ulong(convert_long_rte(terms[axis] * scale)));
}

typedef struct {
  float4 at;
  float3 residue;
  float softening;  // It is prepared, as in pair.h.
} Particle;

// The rows that pad the last block are massless copies of the last particle.
INLINE Particle particle_in(global const float4* sources, global const float4* motions,
                            global const float4* residues, uint count, uint row, float softening_squared) {
  const uint read = min(row, count - 1);
  Particle particle;
  particle.at = (float4)(sources[read].xyz, row < count ? sources[read].w : 0);
  particle.residue = RESIDUE_IN(residues, read).xyz;
  particle.softening = softening_in(motions, read, softening_squared);
  return particle;
}

// One work-group takes each task from `first_task` on. A block has `runs` tasks, of `run_length` sources
// each.
//
// The group passes its sources through local memory, one for each work-item. In each round, every work-item
// takes another of them, so that no two add to one reaction at once.
kernel __attribute__((reqd_work_group_size(GROUP, 1, 1))) void sum_pairs(
    global const float4* restrict sources, global const float4* restrict motions,
    global const float4* restrict residues, global const float4* restrict last_forces, uint count,
    float softening_squared, float inverse_constant, uint runs, uint run_length, uint first_task,
    global ulong* sums) {
  local float4 tile[2 * GROUP];  // It holds the sources twice, so that indices need not wrap around.
#if defined(EXTENDED) || defined(MIXED)
  local float4 details[2 * GROUP];
#endif
  local float4 reactions[GROUP];
  const uint id = get_local_id(0);
  const uint task = first_task + get_group_id(0);
  const uint blocks = (count + GROUP * TARGETS - 1) / (GROUP * TARGETS);
  const uint block = task / runs;
  const uint offset = task % runs * run_length;
  const uint ahead = offset / (GROUP * TARGETS);
  const uint begin = (block * (GROUP * TARGETS) + offset) % (blocks * (GROUP * TARGETS));
  // Of two blocks that are opposite each other in the ring, the first takes their pairs.
  const uint end = 2 * ahead == blocks && block >= ahead ? begin : min(begin + run_length, count);

  Particle own[TARGETS];
  float actions[TARGETS][3];
#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    own[t] =
        particle_in(sources, motions, residues, count, (block * TARGETS + t) * GROUP + id, softening_squared);
    actions[t][0] = actions[t][1] = actions[t][2] = 0;
  }

  for (uint start = begin; start < end; start += GROUP) {
    const Particle loaded = particle_in(sources, motions, residues, count, start + id, softening_squared);
    tile[id] = tile[GROUP + id] = loaded.at;
#if defined(EXTENDED) || defined(MIXED)
    details[id] = details[GROUP + id] = (float4)(loaded.residue, loaded.softening);
#endif
    reactions[id] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 1
    for (uint j = 0; j < GROUP; ++j) {
      const float4 source = tile[id + j];
      const float4 so_far = reactions[(id + j) % GROUP];
      float reaction[3] = {so_far.x, so_far.y, so_far.z};
#pragma unroll
      for (int t = 0; t < TARGETS; ++t) {
        const float3 apart = SEPARATION(source.xyz, details[id + j].xyz, own[t].at.xyz, own[t].residue);
        const float d[3] = {apart.x, apart.y, apart.z};
        mutual_p2p(d, source.w, own[t].at.w, SOFTENING_WITH(own[t].softening, details[id + j].w), actions[t],
                   reaction);
      }
      reactions[(id + j) % GROUP] = (float4)(reaction[0], reaction[1], reaction[2], so_far.w);
      barrier(CLK_LOCAL_MEM_FENCE);
    }
    // Within a block, each pair is met from both sides.
    if (ahead > 0 && start + id < count) {
      const float reaction[3] = {reactions[id].x, reactions[id].y, reactions[id].z};
      add_terms(sums, count, start + id, reaction, exponent_of(last_forces[start + id], inverse_constant));
    }
  }

#pragma unroll
  for (int t = 0; t < TARGETS; ++t) {
    const uint row = (block * TARGETS + t) * GROUP + id;
    if (row < count && begin < end)
      add_terms(sums, count, row, actions[t], exponent_of(last_forces[row], inverse_constant));
  }
}

INLINE ulong4 totals_of(global const ulong* sums, uint count, uint row) {
  return (ulong4)(sums[row], sums[count + row], sums[2 * count + row], sums[3 * count + row]);
}

// Puts each particle's totals together, to be sent to its worker. One work-item takes each particle.
kernel void pack_totals(global const ulong* restrict sums, uint count, global ulong4* restrict packed) {
  const uint row = get_global_id(0);
  if (row < count) packed[row] = totals_of(sums, count, row);
}

// Turns the totals of the `own_count` particles from `first` into their forces. received[part][own_count] has
// the other workers' parts. Particles whose unit did not suit are added to `rows` and to `places`, as
// list_due does, and counted in `listed`. One work-item takes each particle.
kernel void finish_pairs(global const ulong* restrict sums, global const float4* restrict last_forces,
                         uint count, uint first, uint own_count, global const ulong4* restrict received,
                         uint parts, float gravitational_constant, float inverse_constant,
                         global float4* restrict forces, global uint* restrict listed,
                         global uint* restrict rows, global uint* restrict places) {
  const uint row = get_global_id(0);
  if (row >= own_count) return;
  ulong4 totals = totals_of(sums, count, first + row);
  for (uint part = 0; part < parts; ++part) totals += received[(size_t)part * own_count + row];
  const float3 total = convert_float3(as_long3(totals.xyz));
  const float unit = as_float((exponent_of(last_forces[first + row], inverse_constant) - 32) << 23);
  forces[row] = (float4)(total * unit * gravitational_constant, 0);
  if (totals.w == 0 && fabs(total.x) + fabs(total.y) + fabs(total.z) >= LEAST_TOTAL) return;
  const uint k = atomic_inc(listed);
  rows[k] = row;
  places[k] = first + row;
}
