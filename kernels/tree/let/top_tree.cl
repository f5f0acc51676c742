// Writes the message that a worker sends all the others about its tree: the summaries of cell_summary.h, and
// then its branch nodes' moments and those nodes themselves.
//
// Branch nodes are the highest cells that lie wholly in one worker's domain, as in Warren & Salmon (1993,
// Supercomputing '93, 12). Every worker builds the same top tree over them. The order of the summaries and of
// the branch nodes in a message affects no result.
#include "cell_summary.h"
#include "constants.h"
#include "node.h"

static inline bool is_cell(global const Node* nodes, uint node) {
  return nodes[node].level == 0 || nodes[node].slot != NO_NODE;
}

// Chooses the cells that get a summary. summary_of[node] receives a node's summary or NO_NODE, and
// summary_nodes the reverse. summary_of[own_nodes] counts the summaries, and must start at 0. One work-item
// takes each of the worker's own nodes.
kernel void number_summaries(global const Node* restrict nodes, uint own_nodes, uint summary_size,
                             global uint* summary_of, global uint* restrict summary_nodes) {
  const uint node = get_global_id(0);
  if (node >= own_nodes) return;
  const uint above = nodes[node].cell_above;
  uint summary = NO_NODE;
  if (is_cell(nodes, node) && (above >= own_nodes || nodes[above].span.y > summary_size)) {
    summary = atomic_inc(summary_of + own_nodes);
    summary_nodes[summary] = node;
  }
  summary_of[node] = summary;
}

// Starts each summary with its cell's sphere, empty bounds and no links. One work-item takes each summary.
kernel void begin_summaries(global const Node* restrict nodes, global const uint* restrict summary_nodes,
                            uint count, global CellSummary* restrict summaries) {
  const uint summary = get_global_id(0);
  if (summary >= count) return;
  global const Node* node = nodes + summary_nodes[summary];
  const Bounds empty = {reordered(as_int4((float4)INFINITY)), reordered(as_int4((float4)-INFINITY))};
  CellSummary fresh = {node->sphere, empty, empty, node->properties.z, node->span.y, NO_NODE, NO_NODE};
  fresh.leaves.low.w = as_int(node->span.x);
  summaries[summary] = fresh;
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

// Links each summary to the one above it. Each leaf, and each cell that has no summary, widens the bounds of
// the lowest summary that holds it. One work-item takes each of the worker's own nodes.
kernel void fill_summaries(global const Node* restrict nodes, uint own_nodes,
                           global const uint* restrict summary_of, global const float4* restrict particles,
                           global CellSummary* summaries) {
  const uint node = get_global_id(0);
  if (node >= own_nodes || !is_cell(nodes, node)) return;
  uint holder = node;
  while (summary_of[holder] == NO_NODE) holder = nodes[holder].cell_above;
  global CellSummary* summary = summaries + summary_of[holder];
  const uint above = nodes[node].cell_above;
  if (holder == node && above < own_nodes)
    summary->next = atomic_xchg(&summaries[summary_of[above]].first_below, summary_of[node]);
  const float4 sphere = nodes[node].sphere;
  const uint4 span = nodes[node].span;
  if (is_leaf(span)) {
    float3 low = INFINITY;
    float3 high = -INFINITY;
    for (uint i = span.z; i < span.z + span.y; ++i) {
      low = fmin(low, particles[(size_t)i * PARTICLE_QUADS].xyz);
      high = fmax(high, particles[(size_t)i * PARTICLE_QUADS].xyz);
    }
    widen(&summary->leaves, (int4)(reordered(as_int4((float4)(low, 0))).xyz, INT_MAX),
          reordered(as_int4((float4)(high, sphere.w))));
  } else if (holder != node) {
    widen(&summary->cells, reordered(as_int4(sphere)), reordered(as_int4(sphere)));
  }
}

// Writes the branch nodes' moments to the outbox from quad `first`, with `quads` quads each, and after all of
// those a copy of each node. In the copy, `parent` is its summary, `cell_above` is the rank of the split
// before it, `slot` is its own number, and properties.w has the bits of the quad where its moments are. One
// work-item takes each branch node.
kernel void pack_branches(global const Node* restrict nodes, global const float4* restrict moments,
                          uint quads, global const uint* restrict branches, uint count,
                          global const ushort* restrict ranks, uint origin,
                          global const uint* restrict summary_of, global float4* restrict outbox,
                          uint first) {
  if (get_global_id(0) >= count) return;
  const uint number = branches[get_global_id(0)];
  Node node = nodes[number];
  node.parent = summary_of[number];
  node.cell_above = ranks[node.span.x - origin];
  node.slot = number;
  const uint place = first + get_global_id(0) * quads;
  global Node* copy = (global Node*)(outbox + first + count * quads) + get_global_id(0);
  *copy = node;
  ((global uint*)&copy->properties)[3] = place;
  for (uint q = 0; q < quads; ++q) outbox[place + q] = moments[(size_t)number * quads + q];
}
