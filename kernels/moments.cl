// The geometry and moments of every node, tier by tier from the leaves. One item a node, so every sum has a
// fixed order.
#include "constants.h"
#include "real.h"

typedef float lane;
#include "expansion.h"
#include "node.h"

INLINE void store_node(global Node* nodes, global float4* moments, uint node, float4 sphere,
                       float least_acceleration, const float* terms) {
  // Terms 4, 7 and 9 are half the second moments along x, y and z.
  const float spread = terms[0] > 0 ? sphere.w * sqrt(2 * (terms[4] + terms[7] + terms[9]) / terms[0]) : 0;
  nodes[node].sphere = sphere;
  nodes[node].bulk = (float4)(terms[0], spread, least_acceleration, 0);

#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    moments[(size_t)node * STRIDE + q] =
        (float4)(terms[4 * q], terms[4 * q + 1], terms[4 * q + 2], terms[4 * q + 3]);
  }
}

// `weighted` sums mass times offset from `from`, and mass. Offsets keep coincident particles exactly so.
INLINE float3 centre_of(float3 from, float4 weighted) {
  return weighted.w > 0 ? from + weighted.xyz / weighted.w : from;
}

// `strengths` holds the size of each row's acceleration, roughly. Unless `known`, they are taken as infinite.
// Nodes of any tier but 0 are left alone.
kernel void leaf_moments(global Node* restrict nodes, uint first_node, uint count,
                         global const float4* restrict particles, global const uint4* restrict keys,
                         global const float* restrict strengths, uint known,
                         global const float4* restrict velocities, global float4* restrict moments) {
  const uint node = first_node + get_global_id(0);
  if (get_global_id(0) >= count || nodes[node].tier != 0) return;
  const uint first = nodes[node].span.z;
  const uint end = first + nodes[node].span.y;
  const float3 from = particles[first].xyz;
  float4 weighted = 0;
  float least = INFINITY;
  for (uint i = first; i < end; ++i) {
    weighted += (float4)(particles[i].xyz - from, 1) * particles[i].w;
    if (known) least = fmin(least, strengths[keys[i].w]);
  }
  const float3 centre = centre_of(from, weighted);
  float farthest = 0;
  for (uint i = first; i < end; ++i)
    farthest = fmax(farthest, dot(particles[i].xyz - centre, particles[i].xyz - centre));
  const float radius = fmax(sqrt(farthest), LEAST_RADIUS);

  float terms[4 * QUADS] = {0};
  const float inverse = 1 / radius;
  for (uint i = first; i < end; ++i) {
    const float3 inward = (centre - particles[i].xyz) * inverse;
    const float offset[3] = {inward.x, inward.y, inward.z};
    float own[TERMS];
    monomials(offset, particles[i].w, own);
#pragma unroll
    for (int n = 0; n < TERMS; ++n) terms[n] += own[n];
  }
  store_node(nodes, moments, node, (float4)(centre, radius), least, terms);
#ifdef PAIRWISE
  float4 range = (float4)(INFINITY, 0, 0, 0);
  for (uint i = 0; i < LEAF_SIZE; ++i) {
    const float softening = velocities[keys[min(first + i, end - 1)].w].w;
    LEAF_SOFTENINGS(moments, node)[i] = softening;
    range.xy = (float2)(fmin(range.x, softening), fmax(range.y, softening));
  }
  SOFTENING_RANGE(moments, node) = range;
#endif
}

// Visits the largest nodes of a lower tier under one node.
typedef struct {
  uint pending[34];
  uint count;
} Descent;

INLINE uint next_part(global const Node* nodes, uint tier, Descent* descent) {
  if (descent->count == 0) return NO_NODE;
  uint node = descent->pending[--descent->count];
  for (; nodes[node].tier == tier; node = nodes[node].span.w)
    descent->pending[descent->count++] = nodes[node].span.z;
  return node;
}

#define FOR_EACH_PART(part)  \
  descent.pending[0] = node; \
  descent.count = 1;         \
  for (uint part = next_part(nodes, tier, &descent); part != NO_NODE; part = next_part(nodes, tier, &descent))

// Nodes of one tier do not depend on each other: each is summed from the lower tiers.
kernel void tier_moments(global Node* nodes, uint first, uint count, uint tier, global float4* moments) {
  const uint node = first + get_global_id(0);
  if (get_global_id(0) >= count || nodes[node].tier != tier) return;
  Descent descent;
  uint crowded = node;
  while (nodes[crowded].tier == tier) crowded = nodes[crowded].span.z;
  const float3 from = nodes[crowded].sphere.xyz;
  float4 weighted = 0;
  float least = INFINITY;
  FOR_EACH_PART(part) {
    weighted += (float4)(nodes[part].sphere.xyz - from, 1) * nodes[part].bulk.x;
    least = fmin(least, nodes[part].bulk.z);
  }
  const float3 centre = centre_of(from, weighted);
  float radius = 0;
  FOR_EACH_PART(part) {
    const float3 apart = nodes[part].sphere.xyz - centre;
    radius = fmax(radius, sqrt(dot(apart, apart)) + nodes[part].sphere.w);
  }

  float terms[4 * QUADS] = {0};
  FOR_EACH_PART(part) {
    const float4 scaled = (float4)(centre - nodes[part].sphere.xyz, nodes[part].sphere.w) / radius;
    const float offset[3] = {scaled.x, scaled.y, scaled.z};
    float child[4 * QUADS];
    load_expansion(moments, part, child);
    add_moments(child, offset, scaled.w, terms);
  }
  store_node(nodes, moments, node, (float4)(centre, radius), least, terms);
#ifdef PAIRWISE
  float4 range = (float4)(INFINITY, 0, 0, 0);
  FOR_EACH_PART(part) {
    range.xy = (float2)(fmin(range.x, SOFTENING_RANGE(moments, part).x),
                        fmax(range.y, SOFTENING_RANGE(moments, part).y));
  }
  SOFTENING_RANGE(moments, node) = range;
#endif
}
