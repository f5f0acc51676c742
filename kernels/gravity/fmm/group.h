// What the lanes of one work-group share in the GPU form of the walk, for walk_gpu.cl and p2p_gpu.cl. A lane
// is one work-item, and a group of WIDTH lanes takes one cell.
#include "constants.h"
#include "real.h"

// At order 5 a lane's sums, a source's moments and the derivatives are 56 floats each. NVIDIA's compiler
// copes with all three, but AMD's nearly fills its 256 registers, and Intel's has 128. So on GPUs other than
// NVIDIA's:
//   M2L_IN_PASSES  M2L holds only a part of the moments and the derivatives at a time, as in expansion.h.
//   PARKED_SUMS    A lane keeps its sums of the highest degrees, and of its band, in local memory. AMD's GPUs
//                  do not, since they run short of local memory before they do of registers.
//   WITHOUT_P2P    Kernels that only list the sources for P2P have no room for it in local memory.
#ifndef INLINE_PTX
#define M2L_IN_PASSES
#if !defined(__AMDGCN__) && !defined(ONLY_P2P) && (ORDER > 4 || defined(BANDED))
#define PARKED_SUMS
#endif
#if defined(P2P_LISTS) && !defined(ONLY_P2P)
#define WITHOUT_P2P
#endif
#endif

typedef float lane;
#define LANE_INVERSE_ROOT inverse_root
#define SUMMING_LANES LEAF_SIZE
// These headers need all of the above.
#include "ballot.h"
#include "walk.h"

#ifdef P2P_LISTS
// The leaves' kernels also get the head of each work-group's P2P list.
#define LIST_PARAMETERS , CELL_PARAMETERS, global uint2* p2p_heads
#else
#define LIST_PARAMETERS
#endif

enum {
  WIDTH = LEAF_SIZE,
  QUEUE = 2 * WIDTH,
  STACK = 256,
  // With more nodes than this on its stack, the walk takes one at a time, and so adds at most 32 more.
  WIDE_STACK = STACK - 34,
  LEAVES_PER_TILE = 8,
  TARGETS_PER_LANE = 4,  // In P2P, each lane takes this many of the leaf's particles.
  // The extra quads make room for the table of total_terms().
  TILE = WIDTH * LEAVES_PER_TILE + 8,
// With PARKED_SUMS, this many quads of a lane's main sums stay in registers, and the rest are parked.
#ifdef BANDED
  KEPT_QUADS = 5,
  PARKED_QUADS = QUADS - KEPT_QUADS + BAND_QUADS,
#else
  KEPT_QUADS = 9,
  PARKED_QUADS = QUADS - KEPT_QUADS,
#endif
};

// The length of an array that only P2P and M2P use.
#ifdef WITHOUT_P2P
#define FOR_P2P(length) 1
#else
#define FOR_P2P(length) (length)
#endif

// The length of an array that only the walk uses. Less local memory lets more groups of P2P run at once.
#ifdef ONLY_P2P
#define FOR_WALK(length) 1
#else
#define FOR_WALK(length) (length)
#endif

// Above the entry of record.h, these flags mark a leaf's entries for M2P, and those that need bands.
#define M2P_ENTRY 0x80000000U
#define WITH_BANDS 0x40000000U
#define WITHOUT_FLAGS 0x3fffffffU

// A work-group's local memory. Intel's GPUs allot it in powers of two, and at order 5 it just fits in 16 KiB.
typedef struct {
  // The tile holds source particles for P2P, or the sources whose bands await M2L. At the end it is the table
  // for adding up the lanes' locals.
  float4 tile[TILE];
#if defined(EXTENDED)
  float4 residues[FOR_P2P(TILE)];  // Their w holds the prepared softenings of pair.h.
#elif defined(MIXED)
  float softenings[FOR_P2P(TILE)];  // These are prepared, as in pair.h.
#endif
  Point own[WIDTH];  // The target leaf's particles.
  // The box around those particles, relative to the leaf's centre. box[0] is its middle, with their least
  // prepared softening in w, and box[1] is half its size.
  float4 box[2];
  float4 sums[FOR_P2P(TARGETS_PER_LANE)][FOR_P2P(WIDTH)];  // Each lane's sums from P2P.
  union {
    float totals[FOR_WALK(4 * (RECORD_QUADS - HEAD_QUADS))];
#ifdef PARKED_SUMS
    // The main sums come first. Each part is fetched before any total is written over it.
    float4 parked[PARKED_QUADS][WIDTH];
#endif
  };
  // An element is an entry for a list, or a run of particles for P2P with the IMAGE_BITS in its length.
  uint2 p2p_queue[QUEUE];
  uint m2l_queue[FOR_WALK(QUEUE)];
  uint stack[FOR_WALK(STACK)];
  uint m2p_queue[FOR_P2P(WIDTH)];  // These are entries, as for a list.
  uint votes[LEAVES_PER_TILE];
  uint chunk;
} Workspace;

// The state of a walk, which is the same in every lane. `head` is what is left of the inherited list, and
// `top` is the height of the stack. The M2L and P2P queues are ring buffers.
typedef struct {
  uint2 head;
  uint top;
  uint m2l_begin;
  uint m2l_end;
  uint p2p_begin;
  uint p2p_end;
  uint m2p_count;
} WalkState;

// NVIDIA's compiler ignores the host's limit on registers for a kernel that states the size of its groups.
#if defined(INLINE_PTX)
#define GROUP_OF_WIDTH
#else
#define GROUP_OF_WIDTH __attribute__((reqd_work_group_size(WIDTH, 1, 1)))
#endif

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// Returns the lanes whose interaction is M2L, OPEN, P2P and M2P, as four masks. It is also a barrier.
INLINE uint4 vote(local Workspace* space, enum Interaction interaction) {
  uint masks[SKIP];
  ballot(space->votes, 1U << interaction & 15, SKIP, masks);
  return (uint4)(masks[M2L], masks[OPEN], masks[P2P], masks[M2P]);
}

INLINE void load_bands(global const float4* expansions, float* out) {
  load_expansion(expansions + get_local_id(0) % BANDS, BANDS, BAND_ORDER, out);
}
