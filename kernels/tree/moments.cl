// The geometry and moments of every node, tier by tier from the leaves. One item a node, or one for each band
// of a node, so every sum has a fixed order.
#include "constants.h"
#include "real.h"

typedef float lane;
#include "node.h"
// Each of these depends on those above it.
#include "record.h"

#include "bands.h"
#include "expansion.h"
#include "morton.h"

INLINE void store_expansion(const float* terms, uint stride, int order, global float4* first) {
#pragma unroll
  for (int q = 0; q < QUADS; ++q) {
    if (4 * q < TERMS_UP_TO(order))
      first[q * stride] = (float4)(terms[4 * q], terms[4 * q + 1], terms[4 * q + 2], terms[4 * q + 3]);
  }
}

INLINE void store_node(global Node* nodes, global float4* moments, uint node, Point sphere,
                       float least_acceleration, const float* terms) {
  // Terms 4, 7 and 9 are half the second moments along x, y and z.
  const float spread = terms[0] > 0 ? sphere.at.w * sqrt(2 * (terms[4] + terms[7] + terms[9]) / terms[0]) : 0;
  nodes[node].sphere = sphere.at;
  nodes[node].bulk = (float4)(terms[0], spread, least_acceleration, 0);
#ifdef EXTENDED
  CENTRE_RESIDUE(moments, node) = sphere.residue;
#endif
  store_expansion(terms, 1, ORDER, EXPANSION(moments, node));
}

// `weighted` sums mass times offset from `from`, and mass. Offsets keep coincident particles exactly so.
INLINE Point centre_of(Point from, float4 weighted) {
  float3 at = from.at.xyz;
  float3 residue = from.residue.xyz;
  if (weighted.w > 0) add_product(&at, &residue, weighted.xyz / weighted.w, 1);
  const Point centre = {(float4)(at, 0), (float4)(residue, 0)};
  return centre;
}

// A range of bands.h while it is summed, with the sum of mass times softening, and that of mass.
#define NO_RANGE (float4)(INFINITY, 0, 0, 0)

INLINE float4 widened(float4 range, float3 part, float mass) {
  return (float4)(fmin(range.x, part.x), fmax(range.y, part.y), range.z + mass * sqrt(part.z),
                  range.w + mass);
}

INLINE float4 finished(float4 range) {
  if (range.x == range.y) return (float4)(range.xxx, 0);
  const float2 ends = sqrt(range.xy);
  const float mean = range.w > 0 ? clamp(range.z / range.w, ends.x, ends.y) : ends.x;
  return (float4)(range.xy, clamp(mean * mean, range.x, range.y),
                  2 * fmin(mean - ends.x, ends.y - mean) / fmax(ends.y - ends.x, FLT_MIN));
}

// Adds the moments of a leaf's particles, each with its weight in the band.
INLINE void add_particles(global const float4* particles, uint4 span, Point sphere, float2 band, int order,
                          float* terms) {
  const float inverse = 1 / sphere.at.w;
  for (uint i = span.z; i < span.z + span.y; ++i) {
    const Point particle = particle_at(particles, i);
    const float weight = isinf(band.x) ? 1 : WEIGHT_IN_BAND(band, particle.residue.w, float);
    if (weight == 0) continue;
    const float3 inward = separation(sphere, particle) * inverse;
    const float offset[3] = {inward.x, inward.y, inward.z};
    float own[TERMS];
    monomials(offset, particle.at.w * weight, order, own);
#pragma unroll
    for (int n = 0; n < TERMS; ++n) {
      if (n < TERMS_UP_TO(order)) terms[n] += own[n];
    }
  }
}

// `strengths` holds the size of each row's acceleration, roughly. Unless `known`, they are taken as infinite.
// Nodes of any tier but 0 are left alone.
kernel void leaf_moments(global Node* restrict nodes, uint first_node, uint count,
                         global const float4* restrict particles, global const Key* restrict keys,
                         global const float* restrict strengths, uint known,
                         global const float2* restrict bands, global float4* restrict moments) {
  const uint node = first_node + get_global_id(0);
  if (get_global_id(0) >= count || nodes[node].tier != 0) return;
  const uint4 span = nodes[node].span;
  const Point from = particle_at(particles, span.z);
  float4 weighted = 0;
  float4 range = NO_RANGE;
  float least = INFINITY;
  for (uint i = span.z; i < span.z + span.y; ++i) {
    const Point particle = particle_at(particles, i);
    weighted += (float4)(separation(particle, from), 1) * particle.at.w;
    range = widened(range, particle.residue.www, particle.at.w);
    if (known) least = fmin(least, strengths[keys[i].s3]);
  }
  Point sphere = centre_of(from, weighted);
  float farthest = 0;
  for (uint i = span.z; i < span.z + span.y; ++i) {
    const float3 apart = separation(particle_at(particles, i), sphere);
    farthest = fmax(farthest, dot(apart, apart));
  }
  sphere.at.w = fmax(sqrt(farthest), LEAST_RADIUS);

  float terms[4 * QUADS] = {0};
  add_particles(particles, span, sphere, INFINITY, ORDER, terms);
  store_node(nodes, moments, node, sphere, least, terms);
#ifdef MIXED
  for (uint k = 1; k < BANDS; ++k) {
    if (bands[k].x < range.x && range.x < bands[k].y) range.x = bands[k].x;
    if (bands[k].x < range.y && range.y < bands[k].y) range.y = bands[k].y;
  }
  SOFTENING_RANGE(moments, node) = finished(range);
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

// Adds the moments of a node's parts. Each has them from quad `first` of its record, `stride` apart.
INLINE void add_parts(global const Node* nodes, global const float4* moments, uint node, uint tier,
                      Point sphere, uint first, uint stride, int order, float* terms) {
  Descent descent;
  FOR_EACH_PART(part) {
    const Point inner = sphere_of(nodes, moments, part);
    const float4 scaled = (float4)(separation(sphere, inner), inner.at.w) / sphere.at.w;
    const float offset[3] = {scaled.x, scaled.y, scaled.z};
    float child[4 * QUADS];
    load_expansion(RECORD(moments, part) + first, stride, order, child);
    add_moments(child, offset, scaled.w, order, terms);
  }
}

// Nodes of one tier do not depend on each other: each is summed from the lower tiers.
kernel void tier_moments(global Node* nodes, uint first, uint count, uint tier, global float4* moments) {
  const uint node = first + get_global_id(0);
  if (get_global_id(0) >= count || nodes[node].tier != tier) return;
  Descent descent;
  uint crowded = node;
  while (nodes[crowded].tier == tier) crowded = nodes[crowded].span.z;
  const Point from = sphere_of(nodes, moments, crowded);
  float4 weighted = 0;
  float4 range = NO_RANGE;
  float least = INFINITY;
  FOR_EACH_PART(part) {
    weighted += (float4)(separation(sphere_of(nodes, moments, part), from), 1) * nodes[part].bulk.x;
    range = widened(range, range_of(moments, part, 0).xyz, nodes[part].bulk.x);
    least = fmin(least, nodes[part].bulk.z);
  }
  Point sphere = centre_of(from, weighted);
  FOR_EACH_PART(part) {
    const float3 apart = separation(sphere_of(nodes, moments, part), sphere);
    sphere.at.w = fmax(sphere.at.w, sqrt(dot(apart, apart)) + nodes[part].sphere.w);
  }

  float terms[4 * QUADS] = {0};
  add_parts(nodes, moments, node, tier, sphere, HEAD_QUADS, 1, ORDER, terms);
  store_node(nodes, moments, node, sphere, least, terms);
#ifdef MIXED
  SOFTENING_RANGE(moments, node) = finished(range);
#endif
}

#ifdef MIXED
// After the kernel above for that tier, which may be 0. BANDS items a node.
kernel void band_moments(global const Node* restrict nodes, uint first, uint count, uint tier,
                         global const float4* restrict particles, global const float2* restrict bands,
                         global float4* moments) {
  const uint node = first + get_global_id(0) / BANDS;
  if (node >= first + count || nodes[node].tier != tier) return;
  const uint k = get_global_id(0) % BANDS;
  const float4 range = SOFTENING_RANGE(moments, node);
  const Point sphere = sphere_of(nodes, moments, node);
  float terms[4 * QUADS] = {0};
  if (range.y <= bands[k].x) {
    load_expansion(EXPANSION(moments, node), 1, BAND_ORDER, terms);
  } else if (range.x < bands[k].y && tier == 0) {
    add_particles(particles, nodes[node].span, sphere, bands[k], BAND_ORDER, terms);
  } else if (range.x < bands[k].y) {
    add_parts(nodes, moments, node, tier, sphere, HEAD_QUADS + QUADS + k, BANDS, BAND_ORDER, terms);
  }
  store_expansion(terms, BANDS, BAND_ORDER, BAND_EXPANSIONS(moments, node) + k);
}
#endif
