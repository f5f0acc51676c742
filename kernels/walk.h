// What both forms of the walk have in common. Needs expansion.h, node.h and LANE_INVERSE_ROOT.
//
// Cells are walked from the top tier down. Each starts from the locals and the list of sources that the cell
// above left it, takes what it can as expansions, and leaves the rest to the cells below. Leaves finish the
// list, particle by particle where they must.
//
// A list is a chain of chunks of LIST_CHUNK nodes, of which only the first may be short. heads[slot] holds
// that chunk and its length. chunks_used may pass the capacity, and the host then walks again with more.

#define WALK_PARAMETERS                                                                            \
  global const Node *restrict nodes, global const float4 *restrict moments, global float4 *locals, \
      global uint2 *heads, global uint *entries, global uint *links, float softening_squared,      \
      float tolerance, float2 safe_angles, uint first, uint count

#define CELL_PARAMETERS                                                                        \
  global const uint *restrict cells, uint part_begin, uint part_end, global uint *chunks_used, \
      uint chunk_capacity

#define LEAF_PARAMETERS \
  global const float4 *restrict particles, float gravitational_constant, global float4 *restrict forces

enum Verdict {
  FAR,     // Take the source's expansion.
  OPEN,    // Look at its children instead.
  NEAR,    // Leave it to the cells below; or, for a leaf, sum over its particles.
  INSIDE,  // Take its expansion at each of a leaf's particles.
  SKIP,
};

typedef struct {
  float4 sphere;
  uint begin;
  uint end;
  float allowance;  // The error that one source may cause in an acceleration.
} Target;

INLINE Target target_of(global const Node* node, float tolerance) {
  const Target target = {node->sphere, node->span.x, node->span.x + node->span.y, tolerance * node->bulk.z};
  return target;
}

INLINE float softened_square(float3 d, float softening_squared) {
  return MULADD(d.z, d.z, MULADD(d.y, d.y, MULADD(d.x, d.x, softening_squared)));
}

INLINE float to_the_order(float angle) {
  float power = angle;
#pragma unroll
  for (int n = 1; n < ORDER; ++n) power *= angle;
  return power;
}

// An expansion is taken if it converges, and the first term that it lacks is within the allowance. Below
// safe_angles.x it is taken anyway, since a particle that feels no net force would allow nothing.
//
// The error that comes from the target's own size does not shrink when a source is cut into pieces: the
// pieces' errors add up. So a small source answers for the mass that its density would give it at the
// target's size, unless the target subtends less than safe_angles.y, where all the sources together are
// harmless.
INLINE enum Verdict judge(Target target, float4 sphere, float4 bulk, uint4 span, float softening_squared,
                          float2 safe_angles) {
  const float squared = softened_square(target.sphere.xyz - sphere.xyz, softening_squared);
  const float reach = target.sphere.w + sphere.w;
  if (bulk.x == 0 || (squared <= SOFTENING_FLOOR && reach <= 4 * LEAST_RADIUS)) return SKIP;

  const float inverse = inverse_root(squared);
  const bool overlapping = span.x < target.end && target.begin < span.x + span.y;
  if (!overlapping && reach * inverse < 0.95F) {
    // The mean of the source's two radii bounds the fourth moment of its mass.
    const float angle = (target.sphere.w + native_sqrt(sphere.w * bulk.y)) * inverse;
    const float own_angle = target.sphere.w * inverse;
    const float pull = bulk.x * inverse * inverse;
    const float allowed = target.allowance * (1 - angle) * (1 - angle);
    const float growth = native_divide(target.sphere.w, sphere.w);
    const bool fits_target = own_angle < safe_angles.y ||
                             pull * to_the_order(own_angle) * (8 * growth * growth * growth) < allowed;
    if ((fits_target && pull * to_the_order(angle) < allowed) || angle < safe_angles.x) return FAR;
  }
  // A source smaller than the cell waits for the cells below, whose size is the obstacle.
  if (target.end - target.begin > LEAF_SIZE)
    return is_leaf(span) || sphere.w < 0.9F * target.sphere.w ? NEAR : OPEN;
  return !is_leaf(span) ? OPEN : overlapping ? SKIP : NEAR;
}

// A sparse leaf can enclose a dense clump that none of its particles is near. No expansion about the leaf's
// centre converges there, so the clump's moments are taken at each particle instead.
INLINE bool may_be_inside(enum Verdict verdict, Target target, float4 sphere, uint4 span) {
  return (verdict == OPEN || verdict == NEAR) && sphere.w < 0.3F * target.sphere.w && span.y > 12 &&
         (span.x >= target.end || span.x + span.y <= target.begin);
}

// `squared` is the softened distance to the nearest of the target's particles.
INLINE bool converges_at_particles(Target target, float4 sphere, float4 bulk, float squared) {
  const float inverse = inverse_root(squared);
  const float angle = native_sqrt(sphere.w * bulk.y) * inverse;
  return sphere.w * inverse < 0.7F &&
         10 * bulk.x * inverse * inverse * to_the_order(angle) < target.allowance * (1 - angle) * (1 - angle);
}

INLINE lane softened_squares(const lane* d, float softening_squared) {
  return MULADD(d[2], d[2], MULADD(d[1], d[1], MULADD(d[0], d[0], (lane)softening_squared)));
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
