// What the lanes of one group share in the walk of walk_gpu.cl. Needs walk.h.

enum {
  WIDTH = LEAF_SIZE,
  QUEUE = 2 * WIDTH,
  STACK = 256,
  // Above this the walk takes one node at a time, and so descends at most 32 further.
  WIDE_STACK = STACK - 34,
  LEAVES_PER_TILE = 8,
  MOST_WIDE = 8,
  // With room for padding, and for the table of total_terms().
  TILE = WIDTH * LEAVES_PER_TILE + 16,
};

typedef struct {
  // Source particles; or the sources whose bands are due; at the end, a table for summing the lanes' locals.
  float4 tile[TILE];
#if defined(EXTENDED)
  float4 residues[TILE];  // With the prepared softenings.
#elif defined(MIXED)
  float4 softenings[TILE / 4];  // Prepared.
#endif
  Point own[WIDTH];
  float4 box[2];  // Of those, about their centre: its middle and their softening, prepared; half its size.
  uchar wide[MOST_WIDE];  // Those that are left out of the box.
  float totals[4 * (RECORD_QUADS - HEAD_QUADS)];
  uint2 near[QUEUE];  // For a leaf, a run of particles; for a larger cell, a node.
  uint far[QUEUE];
  uint stack[STACK];
  uint inside[WIDTH];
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
#if defined(INLINE_PTX) && !defined(REQD)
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
