// The walk for GPUs: one group of LEAF_SIZE lanes a cell. Lanes judge one source each and queue it by its
// verdict. They then take one expansion each, or one target particle each. See walk.h.
#include "constants.h"
#include "real.h"

typedef float lane;
#define LANE_INVERSE_ROOT inverse_root
#include "expansion.h"
#include "node.h"
// Depends on all of the above.
#include "walk.h"

enum {
  WIDTH = LEAF_SIZE,
  QUEUE = 2 * WIDTH,
  STACK = 256,
  // Above this the walk takes one node at a time, and so descends at most 32 further.
  WIDE_STACK = STACK - 34,
  LEAVES_PER_TILE = 8,
  TILE = WIDTH * (WIDTH + 1) / 4,
};

typedef struct {
  float4 tile[TILE];  // Source particles; at the end, a table for summing the lanes' locals.
  float4 own[WIDTH];
#ifdef PAIRWISE
  float softenings[TILE];
#endif
  uint2 near[QUEUE];  // For a leaf, a run of particles; for a larger cell or with PAIRWISE, a node.
  uint far[QUEUE];
  uint stack[STACK];
  uint inside[WIDTH];
  uint votes[SKIP + 1];
  float totals[4 * QUADS];
  uint chunk;
} Workspace;

// The progress of a walk, the same in every lane. The queues are rings.
typedef struct {
  uint2 head;
  uint top;
  uint cell;
  uint far_begin;
  uint far_end;
  uint near_begin;
  uint near_end;
  uint inside_count;
} Progress;

#define SYNC() barrier(CLK_LOCAL_MEM_FENCE)

// The lanes whose verdict is FAR, OPEN, NEAR and INSIDE, as bits. Also a barrier.
INLINE uint4 vote(local Workspace* space, enum Verdict verdict) {
#ifdef INLINE_PTX
  uint masks[SKIP];
#pragma unroll
  for (uint kind = 0; kind < SKIP; ++kind) {
    __asm__ volatile("{ .reg .pred p; setp.eq.u32 p, %1, %2; vote.sync.ballot.b32 %0, p, 0xffffffff; }"
                     : "=r"(masks[kind])
                     : "r"((uint)verdict), "r"(kind));
  }
  SYNC();
  return (uint4)(masks[FAR], masks[OPEN], masks[NEAR], masks[INSIDE]);
#else
  if (get_local_id(0) <= SKIP) space->votes[get_local_id(0)] = 0;
  SYNC();
  atomic_or(space->votes + verdict, 1U << get_local_id(0));
  SYNC();
  return vload4(0, space->votes);
#endif
}

INLINE Progress begin_walk(local Workspace* space, global const Node* nodes, global const float4* locals,
                           global const uint2* heads, uint cell, float* sums) {
  const Progress progress = {inherit(nodes, locals, heads, cell, sums), nodes[cell].cell_above == NO_NODE,
                             cell};
#pragma unroll
  for (int n = 0; n < TERMS; ++n) sums[n] = get_local_id(0) == 0 ? sums[n] : 0;
  if (get_local_id(0) == 0 && progress.top > 0) space->stack[0] = cell;
  return progress;
}

// Judges the next sources, and returns whether they were the last.
INLINE bool sift(local Workspace* space, Progress* p, global const Node* nodes, global const float4* moments,
                 global const uint* entries, global const uint* links, Target target, bool leaf,
                 float softening_squared, float2 safe_angles) {
  const uint id = get_local_id(0);
  while (p->top < WIDTH && p->head.x != NO_NODE) {
    if (id < p->head.y) space->stack[p->top + id] = entries[(size_t)p->head.x * LIST_CHUNK + id];
    p->top += p->head.y;
    p->head = (uint2)(links[p->head.x], LIST_CHUNK);
  }
  SYNC();
  const uint taken = min(p->top, (uint)clamp(WIDE_STACK - (int)p->top, 1, (int)WIDTH));
  p->top -= taken;

  enum Verdict verdict = SKIP;
  uint node = 0;
  uint4 span = 0;
  if (id < taken) {
    node = space->stack[p->top + id];
    span = nodes[node].span;
    const float4 sphere = nodes[node].sphere;
    const float4 bulk = nodes[node].bulk;
    const Blur blur = blur_between(moments, p->cell, node, softening_squared);
    verdict = judge(target, sphere, bulk, span, blur, safe_angles);
    if (leaf && may_be_inside(verdict, target, sphere, span)) {
      float nearest = INFINITY;
      for (uint i = 0; i < target.end - target.begin; ++i) {
        nearest = fmin(nearest, softened_square(space->own[i].xyz - sphere.xyz, blur.squared));
      }
      if (converges_at_particles(target.allowance, sphere, bulk, nearest, blur.doubt)) verdict = INSIDE;
    }
  }

  const uint4 votes = vote(space, verdict);
  const uint4 before = popcount(votes & ((1U << id) - 1));
  if (verdict == FAR) space->far[(p->far_end + before.x) % QUEUE] = node;
#ifdef PAIRWISE
  leaf = false;
#endif
  if (verdict == NEAR) space->near[(p->near_end + before.z) % QUEUE] = leaf ? span.zy : (uint2)node;
  if (verdict == INSIDE) space->inside[before.w] = node;
  if (verdict == OPEN) {
    space->stack[p->top + 2 * before.y] = span.z;
    space->stack[p->top + 2 * before.y + 1] = span.w;
  }
  p->far_end += popcount(votes.x);
  p->top += 2 * popcount(votes.y);
  p->near_end += popcount(votes.z);
  p->inside_count = popcount(votes.w);
  SYNC();
  return p->top == 0 && p->head.x == NO_NODE;
}

// Takes queued expansions while there are enough for every lane, or all of them if these are the last.
INLINE void take_far(local Workspace* space, Progress* p, bool last, global const Node* nodes,
                     global const float4* moments, Target target, float softening_squared, float* sums) {
  while (p->far_end - p->far_begin >= (last ? 1 : WIDTH)) {
    const uint place = p->far_begin + get_local_id(0);
    if (place < p->far_end) {
      const uint node = space->far[place % QUEUE];
      const float4 sphere = nodes[node].sphere;
      const float3 d = target.sphere.xyz - sphere.xyz;
      const float apart[3] = {d.x, d.y, d.z};
      float source[4 * QUADS];
      load_expansion(moments, node, source);
      const Blur blur = blur_between(moments, p->cell, node, softening_squared);
      add_field(source, apart, inverse_root(softened_square(d, blur.squared)), sphere.w, target.sphere.w,
                sums);
    }
    p->far_begin = min(p->far_begin + WIDTH, p->far_end);
  }
}

// Sums the lanes' locals into the totals. Rows of the table are padded, to spread them over the banks.
INLINE void total_lanes(local Workspace* space, const float* sums) {
  local float* table = (local float*)space->tile;
  const uint id = get_local_id(0);
#pragma unroll
  for (int base = 0; base < 4 * QUADS; base += WIDTH) {
#pragma unroll
    for (int n = 0; n < WIDTH; ++n) {
      if (base + n < TERMS) table[n * (WIDTH + 1) + id] = sums[base + n];
    }
    SYNC();
    float total = 0;
    if (base + id < TERMS) {
#pragma unroll
      for (int k = 0; k < WIDTH; ++k) total += table[id * (WIDTH + 1) + k];
    }
    if (base + id < 4 * QUADS) space->totals[base + id] = total;
    SYNC();
  }
}

kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1))) void walk_cells(WALK_PARAMETERS, CELL_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint cell = cells[first + get_group_id(0)];
  const uint slot = nodes[cell].slot;
  // PoCL 7 compiles the kernel wrongly if an idle cell returns here.
  const bool idle = is_idle(nodes + cell, partial);
  const Target target = target_of(nodes + cell, tolerance);
  float sums[TERMS];
  Progress p = begin_walk(&space, nodes, locals, heads, cell, sums);
  uint2 list = (uint2)(NO_NODE, 0);
  for (bool last = idle; !last;) {
    last = sift(&space, &p, nodes, moments, entries, links, target, false, softening_squared, safe_angles);
    take_far(&space, &p, last, nodes, moments, target, softening_squared, sums);
    while (p.near_end - p.near_begin >= (last ? 1 : LIST_CHUNK)) {
      if (id == 0) space.chunk = atomic_inc(chunks_used);
      SYNC();
      const uint chunk = space.chunk;
      const uint length = min(p.near_end - p.near_begin, (uint)LIST_CHUNK);
      if (chunk < chunk_capacity) {
        if (id < length) entries[(size_t)chunk * LIST_CHUNK + id] = space.near[(p.near_begin + id) % QUEUE].x;
        if (id == 0) links[chunk] = list.x;
        list = (uint2)(chunk, length);
      }
      p.near_begin += length;
      SYNC();
    }
  }
  total_lanes(&space, sums);
  if (id < QUADS && !idle) locals[(size_t)slot * STRIDE + id] = vload4(id, space.totals);
  if (id == 0) heads[slot] = list;
}

INLINE float4 add_pull(float4 sum, float3 at, float4 source, float softening_squared, bool other,
                       bool unsoftened) {
  const float3 d = source.xyz - at;
  const float squared = softened_square(d, softening_squared);
  const float inverse = inverse_root(squared);
  const float depth = source.w * inverse;
  const float pull = depth * (inverse * inverse);
  if (unsoftened) other = squared > SOFTENING_FLOOR;
  return (float4)(MULADD(pull, d.x, sum.x), MULADD(pull, d.y, sum.y), MULADD(pull, d.z, sum.z),
                  other ? sum.w + depth : sum.w);
}

// The tile is padded with massless particles to a multiple of 8.
INLINE float4 pull_of_tile(local const float4* tile, uint filled, float3 at, float softening_squared,
                           bool unsoftened) {
  float4 sum = 0;
  for (uint j = 0; j < filled; j += 8) {
#pragma unroll
    for (uint k = 0; k < 8; ++k) sum = add_pull(sum, at, tile[j + k], softening_squared, true, unsoftened);
  }
  return sum;
}

#ifdef PAIRWISE
// Of the `count` particles at the start of the tile, among which the target is the one at `self`, if any.
INLINE float4 pull_of_pairs(local const Workspace* space, uint count, float3 at, float softening, uint self) {
  float sum[4] = {0, 0, 0, 0};
  for (uint j = 0; j < count; ++j) {
    const float4 source = space->tile[j];
    const float d[3] = {source.x - at.x, source.y - at.y, source.z - at.z};
    add_pair(d, d, source.w, fmax(softening, space->softenings[j]), j != self ? 1 : 0, sum, sum);
  }
  return (float4)(sum[0], sum[1], sum[2], sum[3]);
}
#endif

kernel __attribute__((reqd_work_group_size(WIDTH, 1, 1))) void walk_leaves(WALK_PARAMETERS, LEAF_PARAMETERS) {
  local Workspace space;
  const uint id = get_local_id(0);
  const uint leaf = cells[first + get_group_id(0)];
  if (is_idle(nodes + leaf, partial)) return;
  const uint stored = nodes[leaf].span.z;
  const Target target = target_of(nodes + leaf, tolerance);
  const uint size = target.end - target.begin;
  const float4 particle = particles[stored + min(id, size - 1)];
  space.own[id] = particle;

  float sums[TERMS];
  Progress p = begin_walk(&space, nodes, locals, heads, leaf, sums);
  const bool unsoftened = softening_squared <= SOFTENING_FLOOR;
  float4 force = 0;
  for (bool last = false; !last;) {
    last = sift(&space, &p, nodes, moments, entries, links, target, true, softening_squared, safe_angles);
    take_far(&space, &p, last, nodes, moments, target, softening_squared, sums);
    for (uint k = 0; k < p.inside_count; ++k) {
      const float at[3] = {particle.x, particle.y, particle.z};
      float sum[4] = {0, 0, 0, 0};
      add_node_at(nodes, moments, space.inside[k], at,
                  blur_between(moments, leaf, space.inside[k], softening_squared).squared, sum);
      force += (float4)(sum[0], sum[1], sum[2], sum[3]);
    }
    while (p.near_end - p.near_begin >= (last ? 1 : LEAVES_PER_TILE)) {
      // Several leaves are fetched at once and packed, so that their latencies overlap and the loop is long.
      uint filled = 0;
#pragma unroll
      for (uint k = 0; k < LEAVES_PER_TILE; ++k) {
        uint2 run = p.near_begin + k < p.near_end ? space.near[(p.near_begin + k) % QUEUE] : (uint2)0;
#ifdef PAIRWISE
        const uint node = run.x;
        if (p.near_begin + k < p.near_end) run = nodes[node].span.zy;
        if (id < run.y) space.softenings[filled + id] = LEAF_SOFTENINGS(moments, node)[id];
#endif
        if (id < run.y) space.tile[filled + id] = particles[run.x + id];
        filled += run.y;
      }
      if (id < 8) space.tile[filled + id] = 0;
      p.near_begin = min(p.near_begin + LEAVES_PER_TILE, p.near_end);
      SYNC();
#ifdef PAIRWISE
      force += pull_of_pairs(&space, filled, particle.xyz, LEAF_SOFTENINGS(moments, leaf)[id], NO_NODE);
#else
      // Two loops, so that the usual one has no test in it.
      force += unsoftened ? pull_of_tile(space.tile, filled, particle.xyz, softening_squared, true)
                          : pull_of_tile(space.tile, filled, particle.xyz, softening_squared, false);
#endif
      SYNC();
    }
  }
#ifdef PAIRWISE
  space.tile[id] = particle;
  space.softenings[id] = LEAF_SOFTENINGS(moments, leaf)[id];
  SYNC();
  force += pull_of_pairs(&space, size, particle.xyz, space.softenings[id], id);
  SYNC();
#else
  for (uint j = 0; j < size; ++j)
    force = add_pull(force, particle.xyz, space.own[j], softening_squared, j != id, unsoftened);
#endif

  total_lanes(&space, sums);
#pragma unroll
  for (int n = 0; n < TERMS; ++n) sums[n] = space.totals[n];
  const float3 scaled = (particle.xyz - target.sphere.xyz) / target.sphere.w;
  const float offset[3] = {scaled.x, scaled.y, scaled.z};
  float field[TERMS];
  move_locals(sums, offset, target.sphere.w, 1, field);
  force += (float4)(field[1], field[2], field[3], field[0]);
  if (id < size) forces[stored + id] = (float4)(force.xyz, 0 - force.w) * gravitational_constant;
}
