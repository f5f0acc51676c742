// What both forms of the walk have in common. Needs expansion.h, node.h and LANE_INVERSE_ROOT.
//
// Cells are walked from the top tier down. Each starts from the locals and the list of sources that the cell
// above left it, takes what it can as expansions, and leaves the rest to the cells below. Leaves finish the
// list, particle by particle where they must.
//
// A list is a chain of chunks of LIST_CHUNK nodes, of which only the first may be short. heads[slot] holds
// that chunk and its length. chunks_used may pass the capacity, and the host then walks again with more.

#include "judge.h"
#include "pair.h"

#define WALK_PARAMETERS                                                                            \
  global const Node *restrict nodes, global const float4 *restrict moments, global float4 *locals, \
      global uint2 *heads, global uint *entries, global uint *links, float softening_squared,      \
      float tolerance, float2 safe_angles, uint partial, global const uint *restrict cells, uint first

#define CELL_PARAMETERS global uint *chunks_used, uint chunk_capacity

#define LEAF_PARAMETERS \
  global const float4 *restrict particles, float gravitational_constant, global float4 *restrict forces

INLINE lane softened_squares(const lane* d, lane softening_squared) {
  return MULADD(d[2], d[2], MULADD(d[1], d[1], MULADD(d[0], d[0], softening_squared)));
}

// In a `partial` walk, a cell none of whose particles is due has nothing to do, and nor have those below it.
INLINE bool is_idle(global const Node* cell, uint partial) {
  return partial && isinf(cell->bulk.z);
}

INLINE Blur blur_between(global const float4* moments, uint cell, uint source, float softening_squared) {
#ifdef PAIRWISE
  return blur_within(fmax(SOFTENING_RANGE(moments, cell).xy, SOFTENING_RANGE(moments, source).xy));
#else
  const Blur blur = {softening_squared, 0};
  return blur;
#endif
}

// Adds a node's acceleration and depth of potential at the points `at` to sum[0..3].
INLINE void add_node_at(global const Node* nodes, global const float4* moments, uint node, const lane* at,
                        float softening_squared, lane* sum) {
  const float4 sphere = nodes[node].sphere;
  const lane apart[3] = {at[0] - sphere.x, at[1] - sphere.y, at[2] - sphere.z};
  lane source[4 * QUADS];
  lane field[TERMS] = {sum[3], sum[0], sum[1], sum[2]};
  load_expansion(moments, node, source);
  add_field(source, apart, LANE_INVERSE_ROOT(softened_squares(apart, softening_squared)), sphere.w, 0, field);
  sum[0] = field[1];
  sum[1] = field[2];
  sum[2] = field[3];
  sum[3] = field[0];
}

// The locals that a cell starts from, and the head of its list. The root's list is itself.
INLINE uint2 inherit(global const Node* nodes, global const float4* locals, global const uint2* heads,
                     uint cell, lane* out) {
  const uint above = nodes[cell].cell_above;
  if (above == NO_NODE) {
#pragma unroll
    for (int n = 0; n < TERMS; ++n) out[n] = 0;
    return (uint2)(NO_NODE, 0);
  }
  const float4 outer = nodes[above].sphere;
  const float4 scaled = (nodes[cell].sphere - (float4)(outer.xyz, 0)) / outer.w;
  const lane offset[3] = {(lane)scaled.x, (lane)scaled.y, (lane)scaled.z};
  lane inherited[4 * QUADS];
  load_expansion(locals, nodes[above].slot, inherited);
  move_locals(inherited, offset, outer.w, scaled.w, out);
  return heads[nodes[above].slot];
}
