// The walk for CPUs: one item a cell. It judges sources one by one, and uses its vectors for sixteen
// expansions, or sixteen target particles, at a time. See walk.h.
#include "constants.h"
#include "real.h"
// Depends on real.h.
#include "lanes.h"

typedef float16 lane;
#define LANE_INVERSE_ROOT inverse_roots
#include "expansion.h"
#include "node.h"
// Depends on all of the above.
#include "walk.h"

enum { VECTORS = LEAF_SIZE / LANES };

#define LANE_IDS (int16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

typedef struct {
  uint cell;
  uint2 head;  // What is left of the inherited list.
  uint top;
  uint far_count;
  uint stack[34];
  uint far[LANES];
  lane sums[TERMS];
} Walk;

INLINE void begin_walk(Walk* walk, global const Node* nodes, global const float4* locals,
                       global const uint2* heads, uint cell) {
  walk->head = inherit(nodes, locals, heads, cell, walk->sums);
  for (int n = 0; n < TERMS; ++n) walk->sums[n] = select((lane)0, walk->sums[n], LANE_IDS == 0);
  walk->cell = walk->stack[0] = cell;
  walk->top = nodes[cell].cell_above == NO_NODE;
  walk->far_count = 0;
}

INLINE uint next_source(Walk* walk, global const uint* entries, global const uint* links) {
  if (walk->top > 0) return walk->stack[--walk->top];
  if (walk->head.x == NO_NODE) return NO_NODE;
  const uint node = entries[(size_t)walk->head.x * LIST_CHUNK + --walk->head.y];
  if (walk->head.y == 0) walk->head = (uint2)(links[walk->head.x], LIST_CHUNK);
  return node;
}

// One float4 of each queued node's record, as four vectors. Spare lanes repeat the first node.
INLINE void transpose(const Walk* walk, global const float4* records, uint stride, lane* out) {
  float16 rows[4];
#define RECORD(k) records[(size_t)walk->far[k] * stride]
#pragma unroll
  for (int r = 0; r < 4; ++r)
    rows[r] = (float16)(RECORD(4 * r), RECORD(4 * r + 1), RECORD(4 * r + 2), RECORD(4 * r + 3));
#undef RECORD
  out[0] = (float16)(rows[0].s048c, rows[1].s048c, rows[2].s048c, rows[3].s048c);
  out[1] = (float16)(rows[0].s159d, rows[1].s159d, rows[2].s159d, rows[3].s159d);
  out[2] = (float16)(rows[0].s26ae, rows[1].s26ae, rows[2].s26ae, rows[3].s26ae);
  out[3] = (float16)(rows[0].s37bf, rows[1].s37bf, rows[2].s37bf, rows[3].s37bf);
}

static void take_far(Walk* walk, global const Node* nodes, global const float4* moments, float4 target,
                     float softening_squared) {
  for (uint k = walk->far_count; k < LANES; ++k) walk->far[k] = walk->far[0];
  lane sphere[4];
  lane source[4 * QUADS];
  transpose(walk, &nodes->sphere, NODE_BYTES / sizeof(float4), sphere);
#pragma unroll
  for (int q = 0; q < QUADS; ++q) transpose(walk, moments + q, STRIDE, source + 4 * q);
  const lane apart[3] = {target.x - sphere[0], target.y - sphere[1], target.z - sphere[2]};
  float squares[LANES];
#pragma unroll
  for (uint k = 0; k < LANES; ++k)
    squares[k] = blur_between(moments, walk->cell, walk->far[k], softening_squared).squared;
  const lane inverse = inverse_roots(softened_squares(apart, vload16(0, squares)));
  add_field(source, apart, select((lane)0, inverse, LANE_IDS < (int)walk->far_count), sphere[3], target.w,
            walk->sums);
  walk->far_count = 0;
}

// Deals with a source that is FAR or OPEN.
INLINE void pursue(Walk* walk, enum Verdict verdict, uint node, global const Node* nodes,
                   global const float4* moments, Target target, float softening_squared) {
  if (verdict == OPEN) {
    walk->stack[walk->top++] = nodes[node].span.z;
    walk->stack[walk->top++] = nodes[node].span.w;
  } else if (verdict == FAR) {
    walk->far[walk->far_count++] = node;
    if (walk->far_count == LANES) take_far(walk, nodes, moments, target.sphere, softening_squared);
  }
}

INLINE float total_lanes(lane sums) {
  const float8 eight = sums.lo + sums.hi;
  const float4 four = eight.lo + eight.hi;
  return (four.x + four.z) + (four.y + four.w);
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void walk_cells(WALK_PARAMETERS, CELL_PARAMETERS) {
  const uint cell = cells[first + get_global_id(0)];
  const uint slot = nodes[cell].slot;
  if (is_idle(nodes + cell, partial)) {
    heads[slot] = (uint2)(NO_NODE, 0);
    return;
  }
  const Target target = target_of(nodes + cell, tolerance);
  Walk walk;
  begin_walk(&walk, nodes, locals, heads, cell);
  uint2 list = (uint2)(NO_NODE, LIST_CHUNK);
  for (uint node; (node = next_source(&walk, entries, links)) != NO_NODE;) {
    const enum Verdict verdict = judge(target, nodes[node].sphere, nodes[node].bulk, nodes[node].span,
                                       blur_between(moments, cell, node, softening_squared), safe_angles);
    pursue(&walk, verdict, node, nodes, moments, target, softening_squared);
    if (verdict != NEAR) continue;
    if (list.y == LIST_CHUNK) {
      const uint chunk = atomic_inc(chunks_used);
      if (chunk >= chunk_capacity) continue;
      links[chunk] = list.x;
      list = (uint2)(chunk, 0);
    }
    entries[(size_t)list.x * LIST_CHUNK + list.y++] = node;
  }
  if (walk.far_count > 0) take_far(&walk, nodes, moments, target.sphere, softening_squared);
  global float* out = (global float*)(locals + (size_t)slot * STRIDE);
  for (int n = 0; n < 4 * QUADS; ++n) out[n] = n < TERMS ? total_lanes(walk.sums[n]) : 0;
  heads[slot] = list;
}

// Sixteen target particles, and their sums.
typedef struct {
  lane at[3];
  lane sum[4];
  lane softening;  // With PAIRWISE.
} Targets;

// `self` is the place in the run of the particle in lane 0, or -LANES if the run holds none of the targets.
INLINE void add_pulls(Targets* targets, global const float4* run, global const float* softenings, uint length,
                      float softening_squared, int self) {
  lane sum[4] = {(lane)0, (lane)0, (lane)0, (lane)0};
  for (uint j = 0; j < length; ++j) {
    global const float* source = (global const float*)(run + j);
    const lane d[3] = {source[0] - targets->at[0], source[1] - targets->at[1], source[2] - targets->at[2]};
#ifdef PAIRWISE
    const lane counts = self >= 0 ? select((lane)0, (lane)1, LANE_IDS + self != (int)j) : (lane)1;
    add_pair(d, d, source[3], max(targets->softening, softenings[j]), counts, sum, sum);
#else
    const lane squared = softened_squares(d, softening_squared);
    const lane inverse = inverse_roots(squared);
    lane depth = source[3] * inverse;
    const lane pull = depth * (inverse * inverse);
    depth = select(
        (lane)0, depth,
        self >= 0 ? (LANE_IDS + self != (int)j) & (squared > SOFTENING_FLOOR) : squared > SOFTENING_FLOOR);
#pragma unroll
    for (int axis = 0; axis < 3; ++axis) sum[axis] = MULADD(pull, d[axis], sum[axis]);
    sum[3] += depth;
#endif
  }
#pragma unroll
  for (int k = 0; k < 4; ++k) targets->sum[k] += sum[k];
}

INLINE float nearest_square(const Targets* targets, uint vectors, float4 sphere, float softening_squared) {
  lane nearest = INFINITY;
  for (uint v = 0; v < vectors; ++v) {
    const lane d[3] = {targets[v].at[0] - sphere.x, targets[v].at[1] - sphere.y, targets[v].at[2] - sphere.z};
    nearest = min(nearest, softened_squares(d, softening_squared));
  }
  const float8 eight = min(nearest.lo, nearest.hi);
  const float4 four = min(eight.lo, eight.hi);
  return min(min(four.x, four.y), min(four.z, four.w));
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void walk_leaves(WALK_PARAMETERS, LEAF_PARAMETERS) {
  const uint leaf = cells[first + get_global_id(0)];
  if (is_idle(nodes + leaf, partial)) return;
  const uint stored = nodes[leaf].span.z;
  const Target target = target_of(nodes + leaf, tolerance);
  const uint size = target.end - target.begin;
  const uint vectors = (size + LANES - 1) / LANES;
  float columns[4][LEAF_SIZE];
  for (uint i = 0; i < LEAF_SIZE; ++i) {
    const float4 particle = particles[stored + min(i, size - 1)];
    columns[0][i] = particle.x;
    columns[1][i] = particle.y;
    columns[2][i] = particle.z;
  }
  Targets targets[VECTORS];
  for (uint v = 0; v < vectors; ++v) {
    for (int axis = 0; axis < 3; ++axis) targets[v].at[axis] = vload16(v, columns[axis]);
    for (int k = 0; k < 4; ++k) targets[v].sum[k] = 0;
#ifdef PAIRWISE
    targets[v].softening = vload16(v, LEAF_SOFTENINGS(moments, leaf));
#endif
    add_pulls(targets + v, particles + stored, LEAF_SOFTENINGS(moments, leaf), size, softening_squared,
              v * LANES);
  }

  Walk walk;
  begin_walk(&walk, nodes, locals, heads, leaf);
  for (uint node; (node = next_source(&walk, entries, links)) != NO_NODE;) {
    const float4 sphere = nodes[node].sphere;
    const uint4 span = nodes[node].span;
    const Blur blur = blur_between(moments, leaf, node, softening_squared);
    const enum Verdict verdict = judge(target, sphere, nodes[node].bulk, span, blur, safe_angles);
    if (may_be_inside(verdict, target, sphere, span) &&
        converges_at_particles(target.allowance, sphere, nodes[node].bulk,
                               nearest_square(targets, vectors, sphere, blur.squared), blur.doubt)) {
      for (uint v = 0; v < vectors; ++v)
        add_node_at(nodes, moments, node, targets[v].at, blur.squared, targets[v].sum);
      continue;
    }
    pursue(&walk, verdict, node, nodes, moments, target, softening_squared);
    if (verdict != NEAR) continue;
    for (uint v = 0; v < vectors; ++v)
      add_pulls(targets + v, particles + span.z, LEAF_SOFTENINGS(moments, node), span.y, softening_squared,
                -LANES);
  }
  if (walk.far_count > 0) take_far(&walk, nodes, moments, target.sphere, softening_squared);
  for (int n = 0; n < TERMS; ++n) walk.sums[n] = total_lanes(walk.sums[n]);

  const float4 sphere = target.sphere;
  for (uint v = 0; v < vectors; ++v) {
    const lane offset[3] = {(targets[v].at[0] - sphere.x) / sphere.w,
                            (targets[v].at[1] - sphere.y) / sphere.w,
                            (targets[v].at[2] - sphere.z) / sphere.w};
    lane field[TERMS];
    move_locals(walk.sums, offset, sphere.w, 1, field);
    for (int axis = 0; axis < 3; ++axis) vstore16(targets[v].sum[axis] + field[1 + axis], v, columns[axis]);
    vstore16(0 - (targets[v].sum[3] + field[0]), v, columns[3]);
  }
  for (uint i = 0; i < size; ++i) {
    forces[stored + i] =
        (float4)(columns[0][i], columns[1][i], columns[2][i], columns[3][i]) * gravitational_constant;
  }
}
