// What the lanes of one group share in the walk of walk_gpu.cl.
#include "constants.h"
#include "real.h"

typedef float lane;
#define LANE_INVERSE_ROOT inverse_root
// Depends on all of the above.
#include "walk.h"

#ifdef NEAR_LISTS
// The head of each group's list.
#define LIST_PARAMETERS , CELL_PARAMETERS, global uint2* near_heads
#else
#define LIST_PARAMETERS
#endif

enum {
  WIDTH = LEAF_SIZE,
  QUEUE = 2 * WIDTH,
  STACK = 256,
  // Above this the walk takes one node at a time, and so descends at most 32 further.
  WIDE_STACK = STACK - 34,
  LEAVES_PER_TILE = 8,
  TEAM = 4,  // How many of a leaf's particles share a lane's sources.
  // With room for the table of total_terms().
  TILE = WIDTH * LEAVES_PER_TILE + 8,
};

// An entry in a list is a node, with these flags for a clump that a leaf takes at each of its particles.
#define AT_PARTICLES 0x80000000U
#define WITH_BANDS 0x40000000U
#define NODE_BITS 0x3fffffffU

typedef struct {
  // Source particles; or the sources whose bands are due; at the end, a table for summing the lanes' locals.
  float4 tile[TILE];
#if defined(EXTENDED)
  float4 residues[TILE];  // With the prepared softenings.
#elif defined(MIXED)
  float softenings[TILE];  // Prepared.
#endif
  Point own[WIDTH];
  float4 box[2];  // Of those, about their centre: its middle and their softening, prepared; half its size.
  float4 sums[TEAM][WIDTH];  // Each lane's, over pairs.
  float totals[4 * (RECORD_QUADS - HEAD_QUADS)];
  uint2 near[QUEUE];  // A run of particles, or an entry for a list.
  uint far[QUEUE];
  uint stack[STACK];
  uint inside[WIDTH];  // Clumps, as entries.
  uint votes[LEAVES_PER_TILE];
  uint chunk;
} Workspace;

// The progress of a walk, the same in every lane. The queues are rings.
typedef struct {
  uint2 head;
  uint top;
  uint far_begin;
  uint far_end;
  uint near_begin;
  uint near_end;
  uint inside_count;
} Progress;

// NVIDIA's compiler ignores the host's limit on registers for a kernel that states the size of its groups.
#if defined(INLINE_PTX)
#define GROUP_OF_WIDTH
#else
#define GROUP_OF_WIDTH __attribute__((reqd_work_group_size(WIDTH, 1, 1)))
#endif

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// Sets masks[k] to the lanes that have bit k in their flags. Also a barrier.
INLINE void ballot(local Workspace* space, uint flags, int bits, uint* masks) {
#ifdef INLINE_PTX
#pragma unroll
  for (int k = 0; k < bits; ++k) {
    __asm__ volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(masks[k])
                     : "r"(flags & 1U << k));
  }
  SYNC();
#else
  if (get_local_id(0) < bits) space->votes[get_local_id(0)] = 0;
  SYNC();
  for (; flags != 0; flags &= flags - 1)
    atomic_or(space->votes + 31 - clz(flags & -flags), 1U << get_local_id(0));
  SYNC();
#pragma unroll
  for (int k = 0; k < bits; ++k) masks[k] = space->votes[k];
#endif
}

// The lanes whose verdict is FAR, OPEN, NEAR and INSIDE, as bits. Also a barrier.
INLINE uint4 vote(local Workspace* space, enum Verdict verdict) {
  uint masks[SKIP];
  ballot(space, 1U << verdict & 15, SKIP, masks);
  return (uint4)(masks[FAR], masks[OPEN], masks[NEAR], masks[INSIDE]);
}

INLINE void load_bands(global const float4* expansions, float* out) {
  load_expansion(expansions + get_local_id(0) % BANDS, BANDS, BAND_ORDER, out);
}
