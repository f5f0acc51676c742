// The upward pass of the fast multipole method: the bounding sphere and the multipole moments of every node,
// by P2M in the leaves and then by M2M, level by level.
//
// Each sum has a fixed order, so a node has the same bits on whichever worker makes
// it. `nodes` is laid out as in node.h, `moments` as in record.h, and `particles` as in point.h.
#include "constants.h"
#include "real.h"

typedef float lane;
#include "node.h"
// Each of these headers needs those above it.
#include "record.h"

#include "ballot.h"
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

// `inertia` is the sum of mass times squared distance from the centre, which harmonic moments lack.
INLINE void store_node(global Node* nodes, global float4* moments, uint node, Point sphere,
                       float least_acceleration, float inertia, const float* terms) {
#ifdef HARMONIC
  const float spread = terms[0] > 0 ? sqrt(inertia / terms[0]) : 0;
#else
  // Terms 4, 7 and 9 are half the second moments along x, y and z.
  const float spread = terms[0] > 0 ? sphere.at.w * sqrt(2 * (terms[4] + terms[7] + terms[9]) / terms[0]) : 0;
#endif
  nodes[node].sphere = sphere.at;
  nodes[node].properties = (float4)(terms[0], spread, least_acceleration, 0);
#ifdef EXTENDED
  CENTRE_RESIDUE(moments, node) = sphere.residue;
#endif
  store_expansion(terms, 1, ORDER, EXPANSION(moments, node));
}

// Returns a centre of mass. `weighted` holds the sum of mass times offset from `from`, and the sum of mass.
// Using offsets puts the centre of coincident particles exactly on them.
INLINE Point centre_of(Point from, float4 weighted) {
  float3 at = from.at.xyz;
  float3 residue = from.residue.xyz;
  if (weighted.w > 0) add_product(&at, &residue, weighted.xyz / weighted.w, 1);
  const Point centre = {(float4)(at, 0), (float4)(residue, 0)};
  return centre;
}

// A range of bands.h is summed as: the least and the largest squared softening, the sum of mass times
// softening, and the sum of mass. finished() gives it its final form.
#define NO_RANGE (float4)(INFINITY, 0, 0, 0)

INLINE float4 widened(float4 range, float3 added, float mass) {
  return (float4)(fmin(range.x, added.x), fmax(range.y, added.y), range.z + mass * sqrt(added.z),
                  range.w + mass);
}

INLINE float4 finished(float4 range) {
  if (range.x == range.y) return (float4)(range.xxx, 0);
  const float2 ends = sqrt(range.xy);
  const float mean = range.w > 0 ? clamp(range.z / range.w, ends.x, ends.y) : ends.x;
  return (float4)(range.xy, clamp(mean * mean, range.x, range.y),
                  2 * fmin(mean - ends.x, ends.y - mean) / fmax(ends.y - ends.x, FLT_MIN));
}

// P2M: adds the moments of a leaf's particles, each with its weight in the band. An infinite band gives them
// all their full mass.
INLINE void p2m(global const float4* particles, uint4 span, Point sphere, float2 band, int order,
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

// Sets the sphere, properties and main moments of the leaves among the `count` nodes from `first_node`. One
// work-item takes each node, and leaves it alone unless its level is 0.
//
// `acceleration_sizes` holds roughly the size of each row's acceleration, and `keys` gives each sorted
// particle's row. Unless `known`, neither is read, and the accelerations count as infinite, which lets the
// MAC accept any expansion that converges.
kernel void leaf_moments(global Node* restrict nodes, uint first_node, uint count,
                         global const float4* restrict particles, global const Key* restrict keys,
                         global const float* restrict acceleration_sizes, uint known,
                         global const float2* restrict bands, global float4* restrict moments) {
  const uint node = first_node + get_global_id(0);
  if (get_global_id(0) >= count || nodes[node].level != 0) return;
  const uint4 span = nodes[node].span;
  const Point from = particle_at(particles, span.z);
  float4 weighted = 0;
  float4 range = NO_RANGE;
  float least = INFINITY;
  for (uint i = span.z; i < span.z + span.y; ++i) {
    const Point particle = particle_at(particles, i);
    weighted += (float4)(separation(particle, from), 1) * particle.at.w;
    range = widened(range, particle.residue.www, particle.at.w);
    if (known) least = fmin(least, acceleration_sizes[keys[i].s3]);
  }
  Point sphere = centre_of(from, weighted);
  float farthest = 0;
  float inertia = 0;
  for (uint i = span.z; i < span.z + span.y; ++i) {
    const Point particle = particle_at(particles, i);
    const float3 apart = separation(particle, sphere);
    inertia += particle.at.w * dot(apart, apart);
    farthest = fmax(farthest, dot(apart, apart));
  }
  sphere.at.w = fmax(sqrt(farthest), LEAST_RADIUS);

  float terms[4 * QUADS] = {0};
  p2m(particles, span, sphere, INFINITY, ORDER, terms);
  store_node(nodes, moments, node, sphere, least, inertia, terms);
#ifdef MIXED
  for (uint k = 1; k < BANDS; ++k) {
    if (bands[k].x < range.x && range.x < bands[k].y) range.x = bands[k].x;
    if (bands[k].x < range.y && range.y < bands[k].y) range.y = bands[k].y;
  }
  SOFTENING_RANGE(moments, node) = finished(range);
#endif
}

// The stack for visiting a node's subcells, which are the highest nodes below it that are of a lower level.
typedef struct {
  uint pending[34];
  uint count;
} Descent;

INLINE uint next_subcell(global const Node* nodes, uint level, Descent* descent) {
  if (descent->count == 0) return NO_NODE;
  uint node = descent->pending[--descent->count];
  for (; nodes[node].level == level; node = nodes[node].span.w)
    descent->pending[descent->count++] = nodes[node].span.z;
  return node;
}

#define FOR_EACH_SUBCELL(subcell)                                               \
  descent.pending[0] = node;                                                    \
  descent.count = 1;                                                            \
  for (uint subcell = next_subcell(nodes, level, &descent); subcell != NO_NODE; \
       subcell = next_subcell(nodes, level, &descent))

// M2M: adds a subcell's moments, which it has from quad `first` of its record, `stride` apart.
INLINE void add_subcell(global const Node* nodes, global const float4* moments, uint subcell, Point sphere,
                        uint first, uint stride, int order, float* terms) {
  const Point inner = sphere_of(nodes, moments, subcell);
  const float4 scaled = (float4)(separation(sphere, inner), inner.at.w) / sphere.at.w;
  const float offset[3] = {scaled.x, scaled.y, scaled.z};
  float child[4 * QUADS];
  load_expansion(RECORD(moments, subcell) + first, stride, order, child);
  m2m(child, offset, scaled.w, order, terms);
}

INLINE void m2m_from_subcells(global const Node* nodes, global const float4* moments, uint node, uint level,
                              Point sphere, uint first, uint stride, int order, float* terms) {
  Descent descent;
  FOR_EACH_SUBCELL(subcell) add_subcell(nodes, moments, subcell, sphere, first, stride, order, terms);
}

// What a node takes from its subcells, besides their moments.
typedef struct {
  Point sphere;
  float4 range;
  float least_acceleration;
  float inertia;
} Bounds;

INLINE Bounds bounds_of(global const Node* nodes, global const float4* moments, uint node, uint level) {
  Descent descent;
  uint reference = node;
  while (nodes[reference].level == level) reference = nodes[reference].span.z;
  const Point from = sphere_of(nodes, moments, reference);
  float4 weighted = 0;
  float4 range = NO_RANGE;
  float least = INFINITY;
  FOR_EACH_SUBCELL(subcell) {
    weighted +=
        (float4)(separation(sphere_of(nodes, moments, subcell), from), 1) * nodes[subcell].properties.x;
    range = widened(range, range_of(moments, subcell, 0).xyz, nodes[subcell].properties.x);
    least = fmin(least, nodes[subcell].properties.z);
  }
  Point sphere = centre_of(from, weighted);
  float inertia = 0;
  FOR_EACH_SUBCELL(subcell) {
    const float3 apart = separation(sphere_of(nodes, moments, subcell), sphere);
    const float4 inner = nodes[subcell].properties;
    inertia += inner.x * (dot(apart, apart) + inner.y * inner.y);
    sphere.at.w = fmax(sphere.at.w, sqrt(dot(apart, apart)) + nodes[subcell].sphere.w);
  }
  const Bounds bounds = {sphere, range, least, inertia};
  return bounds;
}

INLINE void store_upper_node(global Node* nodes, global float4* moments, uint node, Bounds bounds,
                             const float* terms) {
  store_node(nodes, moments, node, bounds.sphere, bounds.least_acceleration, bounds.inertia, terms);
#ifdef MIXED
  SOFTENING_RANGE(moments, node) = finished(bounds.range);
#endif
}

// Sets the sphere, properties and main moments of those of the `count` nodes from `first` that are of this
// level. One work-item takes each node. Nodes of one level do not depend on each other, since each is summed
// from its subcells, so the lower levels must be done first.
kernel void level_moments(global Node* nodes, uint first, uint count, uint level, global float4* moments) {
  const uint node = first + get_global_id(0);
  if (get_global_id(0) >= count || nodes[node].level != level) return;
  const Bounds bounds = bounds_of(nodes, moments, node, level);
  float terms[4 * QUADS] = {0};
  m2m_from_subcells(nodes, moments, node, level, bounds.sphere, HEAD_QUADS, 1, ORDER, terms);
  store_upper_node(nodes, moments, node, bounds, terms);
}

#ifdef SHARED_NODES
// The same, for a GPU's higher levels. They have too few nodes to fill it, and some have dozens of subcells.
// So a work-group looks at `run` nodes, and its lanes share the subcells of each that is of this level.
kernel __attribute__((reqd_work_group_size(LEAF_SIZE, 1, 1))) void shared_level_moments(
    global Node* nodes, uint first, uint count, uint level, uint run, global float4* moments) {
  local uint votes[1];
  local float table[4 * QUADS][LEAF_SIZE + 1];  // The rows are padded, to spread them over the banks.
  const uint id = get_local_id(0);
  const uint start = (uint)get_group_id(0) * run;
  uint left;
  ballot(votes, id < run && start + id < count && nodes[first + start + id].level == level, 1, &left);
  for (; left != 0; left &= left - 1) {
    const uint node = first + start + 31 - clz(left & -left);
    const Bounds bounds = bounds_of(nodes, moments, node, level);
    float terms[4 * QUADS] = {0};
    Descent descent;
    descent.pending[0] = node;
    for (descent.count = 1; descent.count > 0;) {
      uint own = NO_NODE;
      for (uint k = 0; k < LEAF_SIZE && descent.count > 0; ++k) {
        const uint subcell = next_subcell(nodes, level, &descent);
        own = k == id ? subcell : own;
      }
      if (own != NO_NODE) add_subcell(nodes, moments, own, bounds.sphere, HEAD_QUADS, 1, ORDER, terms);
    }
#pragma unroll
    for (int n = 0; n < TERMS; ++n) table[n][id] = terms[n];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint n = id; n < TERMS; n += LEAF_SIZE) {
      float total = 0;
#pragma unroll
      for (int k = 0; k < LEAF_SIZE; ++k) total += table[n][k];
      table[n][0] = total;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id == 0) {
#pragma unroll
      for (int n = 0; n < TERMS; ++n) terms[n] = table[n][0];
      store_upper_node(nodes, moments, node, bounds, terms);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}
#endif

#ifdef BANDED
// Sets the bands' moments of the same nodes, once leaf_moments or level_moments has run for the level. One
// work-item takes each band of each node.
kernel void band_moments(global const Node* restrict nodes, uint first, uint count, uint level,
                         global const float4* restrict particles, global const float2* restrict bands,
                         global float4* moments) {
  const uint node = first + get_global_id(0) / BANDS;
  if (node >= first + count || nodes[node].level != level) return;
  const uint k = get_global_id(0) % BANDS;
  const float4 range = SOFTENING_RANGE(moments, node);
  const Point sphere = sphere_of(nodes, moments, node);
  float terms[4 * QUADS] = {0};
  if (range.y <= bands[k].x) {
    load_expansion(EXPANSION(moments, node), 1, BAND_ORDER, terms);
  } else if (range.x < bands[k].y && level == 0) {
    p2m(particles, nodes[node].span, sphere, bands[k], BAND_ORDER, terms);
  } else if (range.x < bands[k].y) {
    m2m_from_subcells(nodes, moments, node, level, sphere, HEAD_QUADS + QUADS + k, BANDS, BAND_ORDER, terms);
  }
  store_expansion(terms, BANDS, BAND_ORDER, BAND_EXPANSIONS(moments, node) + k);
}
#endif
