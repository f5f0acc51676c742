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
  const Zone fresh = {node->sphere, empty, empty, node->bulk.z, node->tier, NO_NODE, NO_NODE};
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

// Each leaf, and each cell that is not a zone, widens the lowest zone that holds it. One item a node.
kernel void bound_lowest_zones(global const Node* restrict nodes, uint own_nodes,
                               global const uint* restrict zone_of, global const float4* restrict particles,
                               global Zone* zones) {
  const uint node = get_global_id(0);
  if (node >= own_nodes || !is_cell(nodes, node)) return;
  uint holder = node;
  while (zone_of[holder] == NO_NODE) holder = nodes[holder].cell_above;
  global Zone* zone = zones + zone_of[holder];
  const float4 sphere = nodes[node].sphere;
  const uint4 span = nodes[node].span;
  if (is_leaf(span)) {
    float3 low = INFINITY;
    float3 high = -INFINITY;
    for (uint i = span.z; i < span.z + span.y; ++i) {
      low = fmin(low, particles[i].xyz);
      high = fmax(high, particles[i].xyz);
    }
    widen(&zone->leaves, reordered(as_int4((float4)(low, sphere.w))),
          reordered(as_int4((float4)(high, sphere.w))));
  } else if (holder != node) {
    widen(&zone->cells, reordered(as_int4(sphere)), reordered(as_int4(sphere)));
  }
}

// Each zone links itself to the one above, and widens all that hold it. One item a zone.
kernel void bound_upper_zones(global const Node* restrict nodes, uint own_nodes,
                              global const uint* restrict zone_of, global const uint* restrict zone_nodes,
                              uint count, uint zone_size, global Zone* zones) {
  const uint zone = get_global_id(0);
  if (zone >= count) return;
  global const Node* node = nodes + zone_nodes[zone];
  if (node->cell_above >= own_nodes) return;
  zones[zone].next = atomic_xchg(&zones[zone_of[node->cell_above]].first_below, zone);
  const bool lowest = node->span.y <= zone_size;
  Bounds cells = {(int4)INT_MAX, (int4)INT_MIN};
  if (node->tier > 0) cells.low = cells.high = reordered(as_int4(node->sphere));
  if (lowest) {
    cells.low = min(cells.low, zones[zone].cells.low);
    cells.high = max(cells.high, zones[zone].cells.high);
  }
  for (uint above = node->cell_above; above < own_nodes; above = nodes[above].cell_above) {
    global Zone* holder = zones + zone_of[above];
    widen(&holder->cells, cells.low, cells.high);
    if (lowest) widen(&holder->leaves, zones[zone].leaves.low, zones[zone].leaves.high);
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
