// What a worker tells all the others about its tree: its cut, with moments, and its zones.
#include "constants.h"
#include "node.h"
#include "zone.h"

static inline bool is_cell(global const Node* nodes, uint node) {
  return nodes[node].tier == 0 || nodes[node].slot != NO_NODE;
}

// zone_of[own_nodes] counts the zones. One item a node.
kernel void number_zones(global const Node* restrict nodes, uint own_nodes, uint zone_size,
                         global uint* zone_of, global uint* restrict zone_nodes) {
  const uint node = get_global_id(0);
  if (node >= own_nodes) return;
  const uint above = nodes[node].cell_above;
  uint zone = NO_NODE;
  if (is_cell(nodes, node) && (above >= own_nodes || nodes[above].span.y > zone_size)) {
    zone = atomic_inc(zone_of + own_nodes);
    zone_nodes[zone] = node;
  }
  zone_of[node] = zone;
}

// One item a zone.
kernel void begin_zones(global const Node* restrict nodes, global const uint* restrict zone_nodes, uint count,
                        global Zone* restrict zones) {
  const uint zone = get_global_id(0);
  if (zone >= count) return;
  global const Node* node = nodes + zone_nodes[zone];
  const Bounds empty = {reordered(as_int4((float4)INFINITY)), reordered(as_int4((float4)-INFINITY))};
  Zone fresh = {node->sphere, empty, empty, node->bulk.z, node->span.y, NO_NODE, NO_NODE};
  fresh.leaves.low.w = as_int(node->span.x);
  zones[zone] = fresh;
}

static inline void widen(global Bounds* bounds, int4 low, int4 high) {
  global int* words = (global int*)bounds;
  atomic_min(words, low.x);
  atomic_min(words + 1, low.y);
  atomic_min(words + 2, low.z);
  atomic_min(words + 3, low.w);
  atomic_max(words + 4, high.x);
  atomic_max(words + 5, high.y);
  atomic_max(words + 6, high.z);
  atomic_max(words + 7, high.w);
}

// Each zone links itself to the one above. Each leaf, and each cell that is not a zone, widens the lowest
// zone that holds it. One item a node.
kernel void fill_zones(global const Node* restrict nodes, uint own_nodes, global const uint* restrict zone_of,
                       global const float4* restrict particles, global Zone* zones) {
  const uint node = get_global_id(0);
  if (node >= own_nodes || !is_cell(nodes, node)) return;
  uint holder = node;
  while (zone_of[holder] == NO_NODE) holder = nodes[holder].cell_above;
  global Zone* zone = zones + zone_of[holder];
  const uint above = nodes[node].cell_above;
  if (holder == node && above < own_nodes)
    zone->next = atomic_xchg(&zones[zone_of[above]].first_below, zone_of[node]);
  const float4 sphere = nodes[node].sphere;
  const uint4 span = nodes[node].span;
  if (is_leaf(span)) {
    float3 low = INFINITY;
    float3 high = -INFINITY;
    for (uint i = span.z; i < span.z + span.y; ++i) {
      low = fmin(low, particles[(size_t)i * PARTICLE_QUADS].xyz);
      high = fmax(high, particles[(size_t)i * PARTICLE_QUADS].xyz);
    }
    widen(&zone->leaves, (int4)(reordered(as_int4((float4)(low, 0))).xyz, INT_MAX),
          reordered(as_int4((float4)(high, sphere.w))));
  } else if (holder != node) {
    widen(&zone->cells, reordered(as_int4(sphere)), reordered(as_int4(sphere)));
  }
}

// A record is a node and its moments. The node has its zone as `parent`, the rank of the split before it as
// `cell_above`, and its own number as `slot`. One item a node of the cut.
kernel void pack_cut(global const Node* restrict nodes, global const float4* restrict moments, uint quads,
                     global const uint* restrict cut, uint count, global const ushort* restrict ranks,
                     uint origin, global const uint* restrict zone_of, global float4* restrict outbox,
                     uint first) {
  if (get_global_id(0) >= count) return;
  const uint number = cut[get_global_id(0)];
  Node node = nodes[number];
  node.parent = zone_of[number];
  node.cell_above = ranks[node.span.x - origin];
  node.slot = number;
  global float4* out = outbox + first + get_global_id(0) * (NODE_BYTES / 16 + quads);
  *(global Node*)out = node;
  for (uint q = 0; q < quads; ++q) out[NODE_BYTES / 16 + q] = moments[(size_t)number * quads + q];
}
